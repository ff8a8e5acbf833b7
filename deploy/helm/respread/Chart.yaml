apiVersion: v2
name: respread
description: Rebalances pods, evicting one only when its replacement will land somewhere better
type: application
version: 0.3.0
appVersion: 0.3.0
keywords: [descheduler, rebalancing, topology-spread]
