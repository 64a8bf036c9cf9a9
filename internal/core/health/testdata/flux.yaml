helm.toolkit.fluxcd.io/v2 HelmRelease:
  - {want: Progressing, status: {observedGeneration: -1}}
  - {want: Suspended, spec: {suspend: true}, status: {observedGeneration: -1}}
  - {want: Healthy, status: {observedGeneration: 2, conditions: [{type: Ready, status: "True", observedGeneration: 2}]}}
  - {want: "Progressing: no chart", status: {observedGeneration: 1, conditions: [{type: Ready, status: "False", message: no chart, observedGeneration: 2}]}}
  - {want: "Degraded: RetriesExceeded", status: {conditions: [{type: Stalled, status: "True", reason: RetriesExceeded, observedGeneration: 2}]}}
  - {want: Progressing, status: {conditions: [{type: Stalled, status: "True", observedGeneration: 1}]}}
source.toolkit.fluxcd.io/v1 HelmRepository:
  - {want: Progressing}
  - {want: Healthy, spec: {type: oci}, status: {observedGeneration: -1}}
notification.toolkit.fluxcd.io/v1beta3 Alert:
  - {want: Healthy}
