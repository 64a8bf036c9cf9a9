cert-manager.io/v1 Certificate:
  - {want: Progressing}
  - {want: Progressing, status: {conditions: [{type: Ready, status: "True", observedGeneration: 1}]}}
  - {want: Healthy, status: &ready {conditions: [{type: Issuing, status: "True"}, {type: Ready, status: "True", observedGeneration: 2}]}}
  - {want: "Progressing: deleted", metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}, status: *ready}
  - want: "Progressing: rate limited"
    status: {conditions: [{type: Ready, status: "False", reason: DoesNotExist}, {type: Issuing, status: "False", reason: Failed, message: rate limited}]}
cert-manager.io/v1 Issuer: &issuer
  - {want: Progressing}
  - {want: "Progressing: ErrGetKeyPair", status: {conditions: [{type: Ready, status: "False", reason: ErrGetKeyPair}]}}
  - {want: Healthy, status: *ready}
cert-manager.io/v1 ClusterIssuer: *issuer
cert-manager.io/v1 CertificateRequest:
  - {want: Progressing, status: {conditions: [{type: Approved, status: "True"}]}}
  - {want: Progressing, status: {conditions: [{type: Ready, status: "False", reason: Pending}]}}
  - {want: Degraded, status: {conditions: [{type: Ready, status: "False", reason: Failed}]}}
  - {want: Degraded, status: {conditions: [{type: Denied, status: "True"}]}}
  - {want: Degraded, status: {conditions: [{type: InvalidRequest, status: "True"}]}}
  - {want: Healthy, status: *ready}
