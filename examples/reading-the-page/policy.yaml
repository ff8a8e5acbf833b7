apiVersion: descheduler/v1alpha2
kind: DeschedulerPolicy
profiles:
  - name: pack
    pluginConfig:
      - name: HighNodeUtilization
        args: {thresholds: {cpu: 20}}
    plugins:
      balance: {enabled: [HighNodeUtilization]}
respread: {steering: true}
