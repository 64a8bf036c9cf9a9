package health

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// operator is what byConventions knows of an API group beyond the conventions.
type operator struct {
	// reportsOn are the kinds that always get a status, so that its absence does not mean "ready".
	reportsOn []string
	// signs are the ways in which the group's kinds show a failure or work, besides the conventional ones.
	signs []sign
}

// pauses are the signs, in any group, of an object that will not move until someone acts.
var pauses = []sign{
	conditionIs("True", "Ignored", "Paused", "Stopped", "Suspended"),
	fieldIs("canaryStatus.currentStepState", "StepPaused"),
	stoppedMachine,
}

var operators = map[string]operator{
	"acid.zalan.do": {words("postgresql"), []sign{fieldIs("PostgresClusterStatus", "Creating", "Updating")}},
	argoGroup:       {signs: []sign{conditionIs("False", "ResourcesUpToDate")}},
	"bitnami.com":   {reportsOn: words("SealedSecret")},
	"ceph.rook.io": {
		words("CephCluster CephBlockPool CephFilesystem CephObjectStore"),
		[]sign{fieldIs("ceph.health", "HEALTH_ERR"), cephOutage},
	},
	"clickhouse.altinity.com": {reportsOn: words("ClickHouseInstallation")},
	"cluster.x-k8s.io":        {signs: []sign{unhealthyMachines}},
	// Yellow is ready, since a cluster of one node has nowhere to put its replicas.
	"elasticsearch.k8s.elastic.co": {words("Elasticsearch"), []sign{fieldIsNot("phase", "Ready")}},
	"flagger.app":                  {reportsOn: words("Canary")},
	"flink.apache.org": {signs: []sign{
		fieldIs("jobManagerDeploymentStatus", "DEPLOYING", "DEPLOYED_NOT_READY"), fieldIs("jobStatus.state", "FAILED"),
	}},
	gatewayGroup:      {signs: []sign{conditionsAt("ancestors.*")}},
	"gateway.solo.io": gloo,
	"gloo.solo.io":    gloo,
	"grafana.integreatly.org": {
		words("Grafana"), []sign{fieldIs("NoMatchingInstances", "true"), conditionIs("True", "NoMatchingInstance")},
	},
	"k8s.keycloak.org": {reportsOn: words("Keycloak")},
	// Complete is true for a job that has failed, and false for one that is only scheduled.
	"k8s.mariadb.com": {words("MariaDB"), []sign{fieldIs("conditions.*.message", "Failed")}},
	"kafka.banzaicloud.io": {words("KafkaCluster"), []sign{
		fieldIs("state", "ClusterReconciling", "ClusterRollingUpgrading"),
		fieldIs("brokersState.*.configurationState", "ConfigOutOfSync"),
	}},
	"kafka.strimzi.io":      {reportsOn: words("Kafka KafkaBridge KafkaConnect KafkaConnector KafkaTopic KafkaUser")},
	"karpenter.k8s.aws":     {reportsOn: words("EC2NodeClass")},
	"karpenter.sh":          {reportsOn: words("NodePool")},
	"keda.sh":               {words("ScaledJob ScaledObject"), []sign{conditionIs("True", "Fallback")}},
	"kibana.k8s.elastic.co": {reportsOn: words("Kibana")},
	"minio.min.io":          {words("Tenant"), []sign{fieldIsNot("currentState", "Initialized")}},
	"monitoring.coreos.com": {
		words("Alertmanager Prometheus PrometheusAgent ThanosRuler"), []sign{conditionIs("Degraded", "Available")},
	},
	// FailedNotVisible is no sign: it lasts until a DNS record is made, which often follows the apply.
	"networking.gke.io": {signs: []sign{
		fieldIs("domainStatus.*.status", "FailedCaaForbidden", "FailedRateLimited"),
	}},
	"opentelemetry.io":             {signs: []sign{missingCollectors}},
	"operator.knative.dev":         {reportsOn: words("KnativeEventing KnativeServing")},
	"operator.victoriametrics.com": {signs: []sign{fieldIs("updateStatus", "expanding")}},
	"operators.coreos.com":         {signs: []sign{blockedSubscription}},
	"platform.confluent.io":        {signs: []sign{fieldIsNot("failedTasksCount", "0")}},
	"postgresql.cnpg.io":           {reportsOn: words("Cluster")},
	"projectcontour.io":            {reportsOn: words("HTTPProxy")},
	"psmdb.percona.com":            {words("PerconaServerMongoDB"), []sign{fieldIs("state", "stopping")}},
	"pxc.percona.com":              {words("PerconaXtraDBCluster"), []sign{fieldIs("state", "stopping")}},
	"rabbitmq.com": {
		words("RabbitmqCluster Binding Exchange Permission Policy Queue User Vhost"),
		[]sign{conditionIs("False", "AllReplicasReady", "ClusterAvailable")},
	},
	"route.openshift.io":  {signs: []sign{conditionsAt("ingress.*")}},
	"serving.knative.dev": {reportsOn: words("Service")},
	"serving.kserve.io": {signs: []sign{
		fieldIs("modelStatus.transitionStatus", "BlockedByFailedLoad", "InvalidSpec"),
	}},
	"sparkoperator.k8s.io": {signs: []sign{fieldIs("applicationState.state", "FAILED", "SUBMISSION_FAILED")}},
	"tower.ansible.com":    {signs: []sign{fieldIs("ansibleJobResult.status", "canceled", "error", "failed")}},
	"trident.netapp.io":    {signs: []sign{fieldIs("lastOperationStatus", "Failed")}},
}

// Gloo gives a state by name or by number, and either for each installation or for all.
var gloo = operator{signs: []sign{
	fieldIs("statuses.*.state", "Rejected", "Warning", "2", "3"), fieldIs("state", "Warning", "2", "3"),
}}

// stoppedMachine finds a KubeVirt machine that its spec does not start. Such a machine stays at Ready=False.
func stoppedMachine(live *unstructured.Unstructured) string {
	strategy := object.String(specOf(live), "runStrategy")
	staysOff := specOf(live)["running"] == false || strategy == "Halted" || strategy == "Manual"
	if staysOff && statusOf(live)["printableStatus"] == "Stopped" {
		return "it is stopped"
	}
	return ""
}

// cephOutage passes over the warnings that a working cluster may always have, such as a pool without replicas.
func cephOutage(live *unstructured.Unstructured) string {
	ceph := object.Map(statusOf(live), "ceph")
	checks := object.Map(ceph, "details")
	if ceph["health"] == "HEALTH_WARN" && len(checks) == 0 {
		return withMessage(live, "ceph.health", "HEALTH_WARN")
	}
	for _, name := range slices.Sorted(maps.Keys(checks)) {
		if endsIn(split(name), words("availability damaged degraded down full")) {
			return "Ceph reports " + name + ": " + object.String(object.Map(checks, name), "message")
		}
	}
	return ""
}

// blockedSubscription passes over an unhealthy catalog once the operator is installed, since it may be any catalog.
func blockedSubscription(live *unstructured.Unstructured) string {
	if statusOf(live)["installedCSV"] != nil {
		return ""
	}
	return conditionIs("True", "CatalogSourcesUnhealthy")(live)
}

// unhealthyMachines reads the only verdict that a MachineHealthCheck has, its counts.
func unhealthyMachines(live *unstructured.Unstructured) string {
	healthy, _ := statusOf(live)["currentHealthy"].(int64)
	expected, _ := statusOf(live)["expectedMachines"].(int64)
	if healthy >= expected {
		return ""
	}
	return fmt.Sprintf("%d of %d machines are healthy", healthy, expected)
}

// missingCollectors reads the only verdict that a collector has, a text such as "1/3".
var missingCollectors = fieldWhere("scale.statusReplicas", func(value string) bool {
	var ready, wanted int
	_, err := fmt.Sscanf(value, "%d/%d", &ready, &wanted)
	return err == nil && ready < wanted
})
