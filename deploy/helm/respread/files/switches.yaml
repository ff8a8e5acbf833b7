# The flags that take no value. In cmdOptions "" turns one on, as in descheduler's chart; for any
# other flag it is an empty value.
- disable-http2-serving
- disable-metrics
- dry-run
- enable-http2
- fail-on-findings
- leader-elect
- log-json-split-stream
- log-text-split-stream
- permit-address-sharing
- permit-port-sharing
- strict
