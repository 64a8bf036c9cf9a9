bitnami.com/v1alpha1 SealedSecret:
  - {want: &unreported "Progressing: its operator has not reported"}
  - {want: *unreported, status: {conditions: [{type: Synced, status: "True", observedGeneration: 1}]}}
  - {want: "Progressing: wrong key", status: {conditions: [{type: Synced, status: "False", message: wrong key}]}}
  - {want: Healthy, status: {conditions: [{type: Synced, status: "True"}]}}
cert-manager.io/v1 Certificate:
  - {want: *unreported}
argoproj.io/v1alpha1 Workflow:
  - {want: "Progressing: Pending"}
monitoring.coreos.com/v1 Prometheus:
  - {want: *unreported, status: {replicas: 0}}
  - {want: "Progressing: Available is Degraded", status: {conditions: [{type: Available, status: Degraded}]}}
  - {want: Healthy, status: {conditions: [{type: Available, status: "True"}]}}
monitoring.coreos.com/v1 ServiceMonitor:
  - {want: Healthy}
kafka.strimzi.io/v1beta2 Kafka:
  - {want: "Progressing: NotReady", status: {conditions: [{type: NotReady, status: "True"}]}}
  - {want: Healthy, status: {conditions: [{type: Warning, status: "True"}, &ready {type: Ready, status: "True"}]}}
elasticsearch.k8s.elastic.co/v1 Elasticsearch:
  - {want: "Progressing: red", status: {phase: Ready, health: red}}
  - {want: "Progressing: MigratingData", status: {phase: MigratingData, health: green}}
  - {want: Healthy, status: {phase: Ready, health: yellow}}
ceph.rook.io/v1 CephCluster:
  - {want: "Progressing: HEALTH_ERR", status: {phase: Ready, ceph: {health: HEALTH_ERR}}}
  - {want: "Progressing: MON_DOWN: b is out", status: {phase: Ready, ceph: {health: HEALTH_WARN, details: {MON_DOWN: {message: b is out}}}}}
  - {want: Healthy, status: {phase: Ready, ceph: {health: HEALTH_WARN, details: {POOL_NO_REDUNDANCY: {}}}}}
keda.sh/v1alpha1 ScaledObject:
  - {want: "Progressing: Fallback", status: {conditions: [*ready, {type: Fallback, status: "True"}]}}
  - {want: Healthy, status: {conditions: [*ready, {type: Active, status: "False"}]}}
k8s.mariadb.com/v1alpha1 Backup:
  - {want: Progressing, status: {conditions: [{type: Complete, status: "True", message: Failed}]}}
  - {want: Healthy, status: {conditions: [{type: Complete, status: "False", message: Scheduled}]}}
gloo.solo.io/v1 Upstream:
  - {want: Progressing, status: {statuses: {a: {state: Accepted}, b: {state: 2}}}}
  - {want: Healthy, status: {statuses: {a: {state: Accepted}}}}
route.openshift.io/v1 Route:
  - {want: "Progressing: Admitted", status: {ingress: [{conditions: [{type: Admitted, status: "False"}]}]}}
  - {want: Healthy, status: {ingress: [{conditions: [{type: Admitted, status: "True"}]}]}}
opentelemetry.io/v1beta1 OpenTelemetryCollector:
  - {want: "Progressing: 1/4", status: {scale: {statusReplicas: 1/4}}}
  - {want: Healthy, status: {scale: {statusReplicas: 4/4}}}
operators.coreos.com/v1alpha1 Subscription:
  - {want: Progressing, status: {conditions: &catalog [{type: CatalogSourcesUnhealthy, status: "True"}]}}
  - {want: Healthy, status: {installedCSV: shop.v1, conditions: *catalog}}
cluster.x-k8s.io/v1beta1 MachineHealthCheck:
  - {want: "Progressing: 0 of 2 machines", status: {expectedMachines: 2}}
  - {want: Healthy, status: {expectedMachines: 2, currentHealthy: 2}}
kafka.banzaicloud.io/v1beta1 KafkaCluster:
  - {want: "Progressing: ClusterReconciling", status: {state: ClusterReconciling}}
  - {want: "Progressing: ConfigOutOfSync", status: {state: ClusterRunning, brokersState: {"7": {configurationState: ConfigOutOfSync}}}}
  - {want: Healthy, status: {state: ClusterRunning, brokersState: {"7": {configurationState: ConfigInSync}}}}
platform.confluent.io/v1beta1 Connector:
  - {want: "Progressing: failedTasksCount", status: {connectorState: RUNNING, failedTasksCount: 2}}
  - {want: Healthy, status: {connectorState: RUNNING, failedTasksCount: 0}}
kubevirt.io/v1 VirtualMachine:
  - want: "Suspended: stopped"
    spec: {running: false}
    status: &stopped {printableStatus: Stopped, conditions: &noInstance [{type: Ready, status: "False"}]}
  - {want: Suspended, spec: {runStrategy: Halted}, status: *stopped}
  - {want: Suspended, spec: {runStrategy: Manual}, status: *stopped}
  - {want: Progressing, spec: {running: true}, status: *stopped}
  - {want: Progressing, spec: {runStrategy: Always}, status: *stopped}
  - {want: Progressing, spec: {runStrategy: Halted}, status: {printableStatus: DataVolumeError, conditions: *noInstance}}
