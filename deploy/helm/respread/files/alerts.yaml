# Prometheus alert rules, for one respread in a cluster. The chart's prometheusRule.enabled installs
# them; otherwise list this file under rule_files. A CronJob's metrics need --pushgateway.
groups:
  - name: respread
    rules:
      - alert: RespreadNotCycling
        expr: time() - max(respread_last_successful_cycle_timestamp_seconds) > 3600
        labels: {severity: warning}
        annotations:
          summary: respread has completed no cycle for an hour, so drift goes uncorrected.
      - alert: RespreadAbsent
        expr: absent(respread_last_successful_cycle_timestamp_seconds)
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: No respread reports a good cycle. It is down, failing, leaderless or not scraped.
      - alert: RespreadCacheStale
        expr: max(respread_cache_fresh) == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: respread cannot keep its view of the cluster current, and evicts nothing.
      - alert: RespreadPolicyRejected
        expr: max(respread_policy_reload_failed) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The cluster policy is broken. The last good one applies until respread restarts.
      - alert: RespreadNamespacePolicyBroken
        expr: max(respread_broken_namespace_policies) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: A broken policy file has turned its namespace off. The log names it.
      - alert: RespreadPredictionsMissing
        expr: sum(increase(respread_predictions_total{result="miss"}[1h])) >= 3
        labels: {severity: warning}
        annotations:
          summary: Replacements do not land or start as predicted. Check --scheduler-config.
      - alert: RespreadReplacementsStuck
        expr: max(respread_stuck_replacements) >= 3
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: >-
            Three or more of the pods that replace those respread moved are not Ready. It moves no
            sound pod until they recover or are gone. Its report names one of them.
      - alert: RespreadStateNotSaved
        expr: >-
          sum(increase(respread_state_write_failures_total[30m])) > 0
          or sum(respread_state_write_failures_total and on (job) push_time_seconds) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: respread cannot write its state ConfigMap, so a restart forgets every back-off.
      - alert: RespreadPodStaysReleased
        expr: max(respread_released_pods) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: >-
            A surge has left a pod outside its ReplicaSet, where no rollout reaches it. Find it with
            kubectl get pods -A -l respread/released, and run respread cleanup.
      - alert: RespreadPodStaysGated
        expr: respread_gated_pods > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: >-
            Pod {{ $labels.namespace }}/{{ $labels.pod }} waits at the scheduling gate
            respread/nomination, and gets no node. Run respread cleanup.
      - alert: RespreadViolationsPersist
        expr: sum by (namespace) (respread_violations) > 0
        for: 6h
        labels: {severity: info}
        annotations:
          summary: Pods in {{ $labels.namespace }} have been misplaced for six hours. The report says why.
