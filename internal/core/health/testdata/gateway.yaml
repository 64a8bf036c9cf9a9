gateway.networking.k8s.io/v1 GatewayClass:
  - {want: "Progressing: Pending", status: {conditions: [{type: Accepted, status: Unknown, reason: Pending}]}}
  - {want: Healthy, status: {conditions: [&accepted {type: Accepted, status: "True", observedGeneration: 2}]}}
gateway.networking.k8s.io/v1 Gateway:
  - {want: Progressing}
  - {want: Progressing, status: {conditions: [*accepted, {type: Programmed, status: "True", observedGeneration: 1}]}}
  - {want: Healthy, status: {conditions: &programmed [*accepted, {type: Programmed, status: "True", observedGeneration: 2}]}}
  - want: "Progressing: listener https: ResolvedRefs is False"
    status: {conditions: *programmed, listeners: [{name: https, conditions: [&unresolved {type: ResolvedRefs, status: "False"}]}]}
  - {want: "Progressing: ResolvedRefs", status: {conditions: [*accepted, {type: Programmed, status: "True"}, *unresolved]}}
gateway.networking.k8s.io/v1 HTTPRoute: &route
  - {want: Healthy}
  - {want: Progressing, spec: &one {parentRefs: [{name: a}]}}
  - {want: Healthy, spec: *one, status: {parents: [&a {parentRef: {kind: Gateway, namespace: shop, name: a}, conditions: [*accepted]}]}}
  - {want: Healthy, spec: *one, status: {parents: [{parentRef: {name: former}, conditions: [*unresolved]}, *a]}}
  - {want: "Progressing: parent b", spec: {parentRefs: [{name: a}, {name: b}]}, status: {parents: [*a]}}
  - {want: Progressing, spec: {parentRefs: [{name: a, namespace: edge}]}, status: {parents: [*a]}}
  - {want: Progressing, spec: {parentRefs: [{name: a, sectionName: https}]}, status: {parents: [{parentRef: {name: a, sectionName: http}, conditions: [*accepted]}]}}
  - {want: Progressing, spec: *one, status: {parents: [{parentRef: {name: a}, conditions: [{type: Accepted, status: "True", observedGeneration: 1}]}]}}
  - {want: "Progressing: ResolvedRefs", spec: *one, status: {parents: [{parentRef: {name: a}, conditions: [*accepted, *unresolved]}]}}
  - {want: Progressing, spec: *one, status: {parents: [{parentRef: {name: a}, conditions: [*accepted, {type: PartiallyInvalid, status: "True"}]}]}}
  - {want: Progressing, spec: *one, status: {parents: [{parentRef: {name: a}, conditions: [*accepted, {type: Programmed, status: "False"}]}]}}
gateway.networking.k8s.io/v1alpha2 TCPRoute: *route
gateway.networking.k8s.io/v1beta1 ReferenceGrant:
  - {want: Healthy}
