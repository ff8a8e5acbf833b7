# Show what has drifted here, and leave the moving to people.
apiVersion: descheduler/v1alpha2
kind: DeschedulerPolicy
respread:
  mode: report
