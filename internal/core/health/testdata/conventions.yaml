example.com/v1 Silent:
  - {want: Healthy}
  - {want: Healthy, status: {}}
  - {want: Healthy, status: {conditions: fine}}
  - {want: Healthy, status: {address: db.shop, ready: false}}
example.com/v1 Conditions:
  - {want: "Progressing: Ready is False", status: {conditions: [{type: Ready, status: "False"}]}}
  - {want: "Progressing: Ready is False", status: {conditions: [{type: Ready, status: false}]}}
  - {want: "Progressing: no pods", status: {conditions: [&unavailable {type: Available, status: "False", message: no pods}]}}
  - {want: Healthy, spec: {replicas: 0}, status: {conditions: [*unavailable]}}
  - {want: "Progressing: Synced", status: {conditions: [&ready {type: Ready, status: "True"}, {type: Synced, status: "False"}]}}
  - {want: "Progressing: Reconciled", status: {conditions: [{type: Reconciled, status: "False"}]}}
  - {want: "Progressing: Degraded", status: {conditions: [*ready, {type: Degraded, status: "True"}]}}
  - {want: "Progressing: Failed", status: {conditions: [&failed {type: Failed, status: "True"}]}}
  - {want: "Progressing: ACK.Terminal", status: {conditions: [{type: ACK.Terminal, status: "True"}]}}
  - {want: Degraded, status: {conditions: [{type: Stalled, status: "True"}]}}
  - {want: Healthy, status: {conditions: [{type: Degraded, status: "False"}, {type: Available, status: "True"}]}}
  - {want: Healthy, status: {conditions: [{type: Available, status: Unknown}]}}
  - {want: Progressing, status: {conditions: [{type: Available, status: Unknown, reason: Reconciling}]}}
  - {want: Healthy, status: {conditions: [{type: UpgradeAvailable, status: "False"}, {type: NoError, status: "True"}]}}
example.com/v1 Parts:
  - {want: "Progressing: BackupFailed", status: {conditions: [&part {type: BackupFailed, status: "True"}]}}
  - {want: Healthy, status: {conditions: [*ready, *part]}}
  - {want: "Progressing: RulesSynced", status: {conditions: [{type: RulesSynced, status: "False"}]}}
  - {want: "Progressing: syncStatus", status: {syncStatus: Failed}}
  - {want: Healthy, status: {syncStatus: Failed, conditions: [*ready]}}
  - {want: Healthy, status: {certificateStatus: Provisioning, lastBackupStatus: Failed}}
example.com/v1 Work:
  - {want: Progressing, status: {conditions: [&progressing {type: Progressing, status: "True"}]}}
  - {want: Healthy, status: {conditions: [*progressing, {type: Available, status: "True"}]}}
  - {want: Healthy, status: {conditions: [{type: Progressing, status: "True", reason: NewReplicaSetAvailable}]}}
  - {want: Progressing, status: {conditions: [{type: Progressing, status: "False", reason: ProgressDeadlineExceeded}]}}
  - {want: "Progressing: its phase is Creating", status: {phase: Creating}}
  - {want: Progressing, status: {state: IN_PROGRESS}}
  - {want: Healthy, status: {phase: Updating, conditions: [*ready]}}
  - {want: Healthy, status: {phase: Running}}
  - {want: Healthy, status: {phase: WaitingForApproval}}
example.com/v1 States:
  - {want: "Progressing: its phase is Failed: disk full", status: {phase: Failed, message: disk full}}
  - {want: Progressing, status: {phase: Failed, conditions: [*ready]}}
  - {want: Progressing, status: {state: CONFIG_ERROR}}
  - {want: Progressing, status: {status: "Error: no such key"}}
  - {want: Progressing, status: {health: red}}
  - {want: Progressing, status: {healthy: false}}
  - {want: "Progressing: no volume", status: {error: {message: no volume}}}
  - {want: Healthy, status: {phase: Running, error: once there was no volume}}
  - {want: Healthy, status: {state: NoError, status: "3 passed, 0 failed", health: yellow, phase: Registered}}
example.com/v1 Past:
  - {want: Healthy, status: {conditions: [{type: Failed, status: "True", observedGeneration: 1}]}}
  - {want: "Progressing: generation", status: {observedGeneration: 1, phase: Failed}}
  - {want: Healthy, status: {conditions: [*failed, {type: Failed, status: "False"}]}}
  - want: Healthy
    status:
      conditions:
        - {type: error, status: "True", lastTransitionTime: "2026-01-01T10:00:00Z"}
        - &recovered {type: ready, status: "True", lastTransitionTime: "2026-01-01T10:05:00Z"}
  - {want: Progressing, status: {conditions: [*recovered, {type: error, status: "True", lastTransitionTime: "2026-01-01T10:09:00Z"}]}}
example.com/v1 Paused:
  - {want: Suspended, spec: {suspend: true}, status: {conditions: [*unavailable]}}
  - {want: Suspended, status: {conditions: [*unavailable, {type: Stopped, status: "True"}]}}
  - {want: Progressing, spec: {paused: false}, status: {conditions: [*unavailable]}}
example.com/v1 Defaulted:
  - want: "Progressing: its operator has not reported"
    metadata: {managedFields: [&applier {manager: applier, fieldsV1: {"f:spec": {}}}]}
    status: {phase: Pending}
  - want: "Progressing: its phase is Pending"
    metadata: {managedFields: [*applier, {manager: operator, fieldsV1: {"f:status": {"f:phase": {}}}}]}
    status: {phase: Pending}
  - {want: Healthy, metadata: {managedFields: [*applier]}, status: {phase: Unknown}}
