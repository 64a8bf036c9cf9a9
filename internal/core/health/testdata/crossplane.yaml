pkg.crossplane.io/v1 Provider: &package
  - {want: Progressing}
  - {want: Progressing, status: {conditions: [{type: Installed, status: "True"}, {type: Healthy, status: Unknown}]}}
  - {want: Healthy, status: {conditions: [{type: Installed, status: "True"}, {type: Healthy, status: "True"}]}}
pkg.crossplane.io/v1 Function: *package
pkg.crossplane.io/v1 Configuration: *package
apiextensions.crossplane.io/v1 CompositeResourceDefinition:
  - {want: Progressing}
  - {want: Healthy, status: &established {conditions: [{type: Established, status: "True"}]}}
  - {want: "Progressing: Offered", spec: {claimNames: {kind: Database}}, status: *established}
s3.aws.upbound.io/v1beta1 Bucket: &managed
  - {want: Progressing}
  - {want: Suspended, metadata: {annotations: {crossplane.io/paused: "true"}}}
  - {want: Healthy, status: &done {conditions: [&ready {type: Ready, status: "True"}, &synced {type: Synced, status: "True", observedGeneration: 2}]}}
  - {want: Progressing, status: {conditions: [*ready, {type: Synced, status: "True", observedGeneration: 1}]}}
  - {want: "Progressing: denied", status: {conditions: [*ready, {type: Synced, status: "False", message: denied}]}}
  - {want: "Progressing: quota", status: {conditions: [*ready, *synced, {type: LastAsyncOperation, status: "False", message: quota}]}}
helm.crossplane.io/v1beta1 Release: *managed
eks.aws.upbound.io/v1beta1 IdentityProviderConfig: *managed
example.com/v1 Database:
  - {want: Progressing, spec: {compositeDeletePolicy: Background}}
  - {want: Progressing, spec: {crossplane: {compositionUpdatePolicy: Automatic}}}
  - {want: Healthy, spec: {compositionRef: {name: a}}, status: *done}
aws.upbound.io/v1beta1 ProviderConfig: &static
  - {want: Healthy}
apiextensions.crossplane.io/v1 Composition: *static
pkg.crossplane.io/v1beta1 DeploymentRuntimeConfig: *static
policy.spaces.upbound.io/v1alpha1 SharedUpboundPolicy: *static
