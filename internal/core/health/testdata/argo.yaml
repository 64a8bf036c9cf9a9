argoproj.io/v1alpha1 Rollout:
  - {want: "Progressing: its operator has not reported"}
  - {want: Healthy, status: {observedGeneration: 5d8f, replicas: 1, updatedReplicas: 1, availableReplicas: 1}}
  - {want: Progressing, status: {observedGeneration: 5d8f, replicas: 2, updatedReplicas: 1, availableReplicas: 1}}
  - {want: Healthy, status: {observedGeneration: "2", phase: Healthy}}
  - {want: Progressing, status: {observedGeneration: "1", phase: Healthy}}
  - {want: Progressing, status: {observedGeneration: "1", phase: Degraded, abort: true}}
  - {want: "Degraded: RolloutAborted", status: {observedGeneration: "2", phase: Degraded, abort: true, message: RolloutAborted}}
  - {want: Degraded, status: {observedGeneration: "2", phase: Degraded, message: "InvalidSpec: strategy is missing"}}
  - {want: Progressing, status: {observedGeneration: "2", phase: Degraded, message: 'InvalidSpec: service "web" not found'}}
  - want: Progressing
    metadata: {annotations: {rollout.argoproj.io/workload-generation: "4"}}
    spec: {workloadRef: {name: web}}
    status: {observedGeneration: "2", workloadObservedGeneration: "3", phase: Healthy}
  - {want: Suspended, spec: {paused: true}, status: {observedGeneration: "2", phase: Paused}}
  - want: Progressing
    spec: &canary {strategy: {canary: {steps: [{pause: {duration: 1m}}, {pause: {}}]}}}
    status: {observedGeneration: "2", phase: Paused, currentStepIndex: 0, pauseConditions: [{reason: CanaryPauseStep}]}
  - want: Suspended
    spec: *canary
    status: {observedGeneration: "2", phase: Paused, currentStepIndex: 1, pauseConditions: [{reason: CanaryPauseStep}]}
  - want: Suspended
    spec: {strategy: {blueGreen: {autoPromotionEnabled: false}}}
    status: &preview {observedGeneration: "2", phase: Paused, pauseConditions: [{reason: BlueGreenPause}]}
  - {want: Progressing, spec: {strategy: {blueGreen: {autoPromotionSeconds: 30}}}, status: *preview}
argoproj.io/v1alpha1 AnalysisRun: &run
  - {want: Progressing}
  - {want: Healthy, status: {phase: Successful}}
  - {want: "Degraded: too slow", status: {phase: Failed, message: too slow}}
  - {want: Degraded, status: {phase: Inconclusive}}
argoproj.io/v1alpha1 Experiment: *run
argoproj.io/v1alpha1 Workflow:
  - {want: Progressing, status: {phase: Running}}
  - {want: Suspended, spec: {suspend: true}}
  - {want: Healthy, status: {phase: Succeeded}}
  - {want: Degraded, status: {phase: Error}}
argoproj.io/v1alpha1 AnalysisTemplate:
  - {want: Healthy}
