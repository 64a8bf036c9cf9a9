# The fields of each kind's spec in Flux 2.9, with those that only its beta APIs had.
# A field without a value is not looked into. The items of a list have the fields of that list.
# A map with the key "..." is known only in part, so only a near miss of another key is a fault there.

Kustomization.kustomize.toolkit.fluxcd.io:
  buildMetadata:
  commonMetadata: &metadata {annotations, labels}
  components:
  decryption: {provider, secretRef: &name {name}, serviceAccountName}
  deletionPolicy:
  dependsOn: &dependency {name, namespace, readyExpr}
  force:
  healthCheckExprs: &expressions {apiVersion, current, failed, inProgress, kind}
  healthChecks: &reference {apiVersion, kind, name, namespace}
  ignore: &ignore
    paths:
    target: &target {annotationSelector, group, kind, labelSelector, name, namespace, version}
  ignoreMissingComponents:
  images: &image {digest, name, newName, newTag}
  interval:
  kubeConfig: &kubeConfig {configMapRef: *name, secretRef: {key, name}}
  namePrefix:
  nameSuffix:
  patches: &patch {patch, target: *target}
  patchesJson6902:
  patchesStrategicMerge:
  path:
  postBuild: {substitute, substituteFrom: {kind, name, optional}, substituteStrategy}
  prune:
  retryInterval:
  serviceAccountName:
  sourceRef: *reference
  suspend:
  targetNamespace:
  timeout:
  validation:
  wait:

HelmRelease.helm.toolkit.fluxcd.io:
  chart:
    metadata: *metadata
    spec: {chart, ignoreMissingValuesFiles, interval, reconcileStrategy, sourceRef: *reference, valuesFile,
      valuesFiles, verify, version}
  chartRef: *reference
  commonMetadata: *metadata
  dependsOn: *dependency
  driftDetection: {ignore: *ignore, mode}
  healthCheckExprs: *expressions
  install: {crds, createNamespace, disableHooks, disableOpenAPIValidation, disableSchemaValidation,
    disableTakeOwnership, disableWait, disableWaitForJobs,
    remediation: {ignoreTestFailures, remediateLastFailure, retries},
    replace, serverSideApply, skipCRDs, strategy: &strategy {name, retryInterval}, timeout}
  interval:
  kubeConfig: *kubeConfig
  maxHistory:
  persistentClient:
  postRenderStrategy:
  postRenderers:
    kustomize: {images: *image, patches: *patch, patchesJson6902, patchesStrategicMerge}
  releaseName:
  rollback: {cleanupOnFail, disableHooks, disableWait, disableWaitForJobs, force, recreate, serverSideApply, timeout}
  serviceAccountName:
  storageNamespace:
  suspend:
  targetNamespace:
  test: {enable, filters: {exclude, name}, ignoreFailures, timeout}
  timeout:
  uninstall: {deletionPropagation, disableHooks, disableWait, keepHistory, timeout}
  upgrade: {chartNameChangeStrategy, cleanupOnFail, crds, disableHooks, disableOpenAPIValidation,
    disableSchemaValidation, disableTakeOwnership, disableWait, disableWaitForJobs, force, preserveValues,
    remediation: {ignoreTestFailures, remediateLastFailure, retries, strategy},
    serverSideApply, strategy: *strategy, timeout}
  values:
  valuesFrom: {kind, literal, name, optional, targetPath, valuesKey}
  waitStrategy: *name

GitRepository.source.toolkit.fluxcd.io: {accessFrom, gitImplementation, ignore,
  include: {fromPath, repository: *name, toPath}, interval, provider, proxySecretRef: *name, recurseSubmodules,
  ref: {branch, commit, name, semver, tag}, secretRef: *name, serviceAccountName, sparseCheckout, suspend, timeout,
  url, verify}

OCIRepository.source.toolkit.fluxcd.io: {certSecretRef: *name, ignore, insecure, interval,
  layerSelector: {mediaType, operation}, provider, proxySecretRef: *name, ref: {digest, semver, semverFilter, tag},
  secretRef: *name, serviceAccountName, suspend, timeout, url, verify}

HelmRepository.source.toolkit.fluxcd.io: {accessFrom, certSecretRef: *name, insecure, interval, passCredentials,
  provider, secretRef: *name, suspend, timeout, type, url}

HelmChart.source.toolkit.fluxcd.io: {accessFrom, chart, ignoreMissingValuesFiles, interval, reconcileStrategy,
  sourceRef: {apiVersion, kind, name}, suspend, valuesFile, valuesFiles, verify, version}

ArtifactGenerator.source.extensions.fluxcd.io:
  artifacts: {copy: {exclude, from, optional, strategy, to}, name, originRevision, revision}
  commonMetadata: *metadata
  pathPattern:
  sources: {alias, kind, name, namespace}

FluxInstance.fluxcd.controlplane.io: {"...", kustomize: {"...", patches}, sync: {"...", kind, name, path, ref, url}}

ResourceSet.fluxcd.controlplane.io: {"...", commonMetadata: *metadata, inputStrategy: {"...", name}, inputs,
  inputsFrom: {"...", name, selector}, resources, resourcesTemplate, steps: {"...", resources, resourcesTemplate}}

ResourceSetInputProvider.fluxcd.controlplane.io: {"...", defaultValues, type}
