# The cluster's strategies, but gently: one pod at a time, and only early on working days.
apiVersion: descheduler/v1alpha2
kind: DeschedulerPolicy
maxNoOfPodsToEvictPerNamespace: 3
respread:
  maxUnavailablePerWorkload: 1
  maxInFlight: 1
  windows:
    - {days: [Mon-Thu], from: "06:00", to: "08:00", timeZone: Europe/Berlin}
