apiVersion: v2
name: respread
description: Rebalances pods, evicting one only when its replacement will land somewhere better
type: application
version: 0.1.0
appVersion: 0.1.0
keywords: [descheduler, rebalancing, topology-spread]
