# Packs the same cluster, keeps room to lose any one node, and says what that saves.
apiVersion: descheduler/v1alpha2
kind: DeschedulerPolicy
profiles:
  - name: pack
    pluginConfig:
      - name: HighNodeUtilization
        args: {thresholds: {cpu: 20}}
    plugins:
      balance: {enabled: [HighNodeUtilization]}
respread:
  steering: true
  keepRoomForLossOf: kubernetes.io/hostname
  nodePrices:
    - {hourly: 0.19}
