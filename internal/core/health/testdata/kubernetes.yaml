apps/v1 Deployment:
  - {want: Progressing}
  - {want: Suspended, spec: {paused: true}}
  - want: Healthy
    status:
      {observedGeneration: 2, replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1, conditions: [{type: Available, status: "True"}]}
  - {want: "Progressing: Old pods still running: 1", status: {observedGeneration: 2, replicas: 2, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1}}
  - {want: Degraded, status: {conditions: [{type: Progressing, status: "False", reason: ProgressDeadlineExceeded}]}}
  - {want: "Healthy: ignored", metadata: {annotations: {argocd.argoproj.io/ignore-healthcheck: "true"}}}
  - {want: Progressing, metadata: {annotations: {argocd.argoproj.io/ignore-healthcheck: "false"}}}
apps/v1 DaemonSet:
  - {want: Progressing, spec: {updateStrategy: {type: OnDelete}}, status: {observedGeneration: 1}}
  - {want: Healthy, spec: {updateStrategy: {type: OnDelete}}, status: {observedGeneration: 2, desiredNumberScheduled: 1}}
apps/v1 StatefulSet:
  - {want: Progressing}
  - {want: Healthy, spec: {updateStrategy: {type: OnDelete}}}
batch/v1 Job:
  - {want: Progressing, status: {active: 1, startTime: "2026-01-01T00:00:00Z"}}
  - {want: Suspended, spec: {suspend: true}}
  - {want: Healthy, metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}, status: {conditions: [{type: Complete, status: "True"}]}}
  - {want: "Degraded: backoff limit", status: {conditions: [{type: Failed, status: "True", message: backoff limit}]}}
v1 Pod:
  - {want: Healthy, status: {phase: Succeeded}}
  - {want: Healthy, status: {phase: Running, conditions: [{type: Ready, status: "True"}]}}
  - {want: Degraded, status: {phase: Failed}}
  - {want: Progressing, status: {phase: Unknown}}
  - {want: Progressing, status: {phase: Pending, conditions: [{type: PodScheduled, status: "False", reason: Unschedulable}]}}
  - {want: Progressing, status: {phase: Running, containerStatuses: [{name: a, state: {waiting: {reason: CrashLoopBackOff}}}]}}
v1 PersistentVolumeClaim:
  - {want: Healthy, status: {phase: Bound}}
  - {want: Degraded, status: {phase: Lost}}
  - {want: Progressing, spec: {storageClassName: early}, status: {phase: Pending}}
  - {want: Healthy, spec: {storageClassName: late}, status: {phase: Pending}}
  - {want: Progressing, metadata: {annotations: {volume.kubernetes.io/selected-node: a}}, spec: {storageClassName: late}, status: {phase: Pending}}
v1 Service:
  - {want: Healthy}
  - {want: "Progressing: no address", spec: {type: LoadBalancer, clusterIP: 198.18.0.1}}
  - {want: Healthy, spec: {type: LoadBalancer, clusterIP: 198.18.0.1}, status: {loadBalancer: {ingress: [{hostname: example.com}]}}}
networking.k8s.io/v1 Ingress:
  - {want: Healthy}
apiregistration.k8s.io/v1 APIService:
  - {want: Progressing}
  - {want: "Progressing: MissingEndpoints", status: {conditions: [{type: Available, status: "False", reason: MissingEndpoints}]}}
  - {want: Healthy, status: {conditions: [{type: Available, status: "True"}]}}
autoscaling/v2 HorizontalPodAutoscaler:
  - {want: Progressing}
  - {want: "Progressing: FailedGetScale", status: {conditions: [{type: AbleToScale, status: "False", reason: FailedGetScale}]}}
  - {want: Healthy, status: {conditions: [{type: AbleToScale, status: "True"}, {type: ScalingActive, status: "False", reason: FailedGetResourceMetric}]}}
autoscaling/v1 HorizontalPodAutoscaler:
  - {want: Healthy, metadata: {annotations: {autoscaling.alpha.kubernetes.io/conditions: '[{"type":"AbleToScale","status":"True"}]'}}}
