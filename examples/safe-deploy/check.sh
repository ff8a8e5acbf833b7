#!/bin/sh
# A step for any CI system: it fails if the manifests on stdin would be unsafe to apply.
#
#     helm template shop ./chart | examples/safe-deploy/check.sh --namespace shop
#
# It reads the cluster of $KUBECONFIG, and needs no right to write. Add --snapshot FILE if the
# runner cannot reach the cluster. It exits with 3 for a finding, and with 2 for empty or bad input.
exec "${RESPREAD:-respread}" audit --filename - --fail-on warning "$@"
