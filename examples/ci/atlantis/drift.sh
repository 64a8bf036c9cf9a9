#!/bin/sh
# Fails, with a report, if the cluster differs from main. Atlantis has no scheduler, so run
# this from cron or a CronJob, with the server's environment, in a clone of its own:
#   17 * * * * cd /srv/deploy && /usr/local/bin/drift.sh
set -eu
export KUBE_CONFIG_PATH="$KUBECONFIG_PLAN"
git pull --quiet --ff-only
# An earlier version of the provider would be found beside this one.
rm -rf .terraform/providers
terraform init -input=false >/dev/null
terraform plan -input=false -lock=false -out=tfplan >/dev/null
gitops=$(find -L .terraform/providers -type f -name 'terraform-provider-gitops*')
terraform show -json tfplan | "$gitops" report --format text --title "Drift check" --exit-code -
