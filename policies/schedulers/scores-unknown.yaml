# For a managed cluster whose scheduler is tuned in ways that you cannot see. respread trusts only
# the default filters, and moves a pod only if every node that it fits is better.
#
# This file is for respread alone: kube-scheduler does not know the respread key.
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
profiles:
  - schedulerName: default-scheduler
    respread:
      scoresUnknown: true
