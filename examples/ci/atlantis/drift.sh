#!/bin/sh
# Fails, with a report, if the cluster differs from main. Atlantis has no scheduler, so run
# this from cron or a CronJob, with the server's environment, in a clone of its own:
#   17 * * * * cd /srv/deploy && /usr/local/bin/drift.sh
set -eu
export KUBE_CONFIG_PATH="$KUBECONFIG_PLAN"
git pull --quiet --ff-only
# An earlier version of the provider would be found beside this one.
rm -rf .terraform/providers
# The project's version, which Atlantis keeps under this name in the bin of its data directory. Have that on PATH.
terraform="terraform$(sed -n 's/^ *terraform_version: v//p' atlantis.yaml)"
"$terraform" init -input=false >/dev/null
if ! "$terraform" plan -input=false -lock=false -json -out=tfplan >plan.log; then
  # This only prints why the plan has failed.
  "$terraform" plan -input=false -lock=false
  exit 1
fi
gitops=$(find -L .terraform/providers -type f -name 'terraform-provider-gitops*')
"$terraform" show -json tfplan | "$gitops" report --log plan.log --format text --title "Drift check" --exit-code -
