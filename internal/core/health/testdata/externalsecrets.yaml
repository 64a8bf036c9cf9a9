external-secrets.io/v1 ExternalSecret:
  - {want: Progressing}
  - {want: Healthy, status: &synced {syncedResourceVersion: 2-abc, conditions: [{type: Ready, status: "True"}]}}
  - {want: "Progressing: generation 2", spec: {refreshInterval: 1h}, status: &old {syncedResourceVersion: 1-abc, conditions: [{type: Ready, status: "True"}]}}
  - {want: Progressing, spec: {refreshPolicy: OnChange, refreshInterval: "0"}, status: *old}
  - {want: Healthy, spec: {refreshInterval: 0s}, status: *old}
  - {want: Healthy, spec: {refreshPolicy: CreatedOnce}, status: *old}
  - {want: "Progressing: SecretSyncedError", status: {syncedResourceVersion: 1-abc, conditions: [{type: Ready, status: "False", reason: SecretSyncedError}]}}
external-secrets.io/v1alpha1 PushSecret:
  - {want: Progressing}
  - {want: Progressing, status: *old}
  - {want: Healthy, status: *synced}
external-secrets.io/v1 SecretStore: &store
  - {want: Progressing}
  - {want: Progressing, status: {conditions: [{type: Ready, status: "False", reason: InvalidProviderConfig}]}}
  - {want: Healthy, status: {conditions: [{type: Ready, status: "True"}]}}
external-secrets.io/v1 ClusterSecretStore: *store
external-secrets.io/v1 ClusterExternalSecret:
  - {want: Progressing}
  - {want: "Progressing: namespace a: exists", status: {failedNamespaces: [{namespace: a, reason: exists}]}}
  - {want: Healthy, status: {conditions: [{type: Ready, status: "False"}, {type: Ready, status: "True"}]}}
  - {want: Progressing, status: {conditions: [{type: Ready, status: "True"}, {type: PartiallyReady, status: "True"}]}}
