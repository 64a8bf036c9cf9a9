package provider

import (
	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

func sourceAttributes() attributeMap {
	return attributeMap{
		"repo_url": optionalText(
			"The URL of a git repository (HTTPS, SSH or `file://`), a Helm repository or an OCI registry, or the "+
				"path of a local directory. A local directory is read as it is on disk, and no file outside it is "+
				"read.",
			stringvalidator.LengthAtLeast(1), exactlyOneOf("objects")),
		"target_revision": optionalText(
			"The revision to deploy. For git, a branch, a tag, a commit, or a semver range of tags such as `1.x`. " +
				"For a chart, a version or a range. For an OCI artifact, a tag or a digest. Default: `HEAD` for " +
				"git, and otherwise the latest."),
		"chart": optionalText("The name of the chart to pull from the Helm repository or OCI registry at `repo_url`.",
			conflictsWith("path", "ref", "kustomize", "directory")),
		"path": optionalText(
			"The directory of the repository to render. Default: the repository's root. A source that has `ref` " +
				"and no `path` renders nothing."),
		"ref": optionalText(
			"A name for this repository, so that other sources can take value files from it, as in " +
				"`$<ref>/values.yaml`."),
		"objects": schema.ListAttribute{
			Optional: true, Sensitive: true, ElementType: types.StringType,
			MarkdownDescription: "Kubernetes objects as YAML or JSON documents, in place of `repo_url`. The plan " +
				"hides this attribute, and shows the objects in `rendered`, where Secrets are masked. Terraform " +
				"stores the documents in state as you wrote them.",
			Validators: []validator.List{
				listvalidator.NoNullValues(),
				conflictsWith("target_revision", "path", "chart", "ref", "helm", "kustomize", "directory"),
			},
		},
		"helm": optionalObject(
			"Renders the source as a Helm chart, with these options. A directory that has a `Chart.yaml` and no "+
				"kustomization is rendered as a chart even without this attribute.",
			helmAttributes(), conflictsWith("kustomize", "directory")),
		"kustomize": optionalObject("Changes to make to the kustomization in `path` before it is built.",
			kustomizeAttributes(), conflictsWith("directory")),
		"directory": optionalObject(
			"Renders `path` as a directory of plain YAML, JSON and Jsonnet files, with these options.",
			directoryAttributes()),
	}
}

func helmAttributes() attributeMap {
	return attributeMap{
		"release_name": optionalText(
			"The release name that templates see in `.Release.Name`. Default: the application's name."),
		"namespace": optionalText(
			"The namespace that templates see in `.Release.Namespace`. Default: the destination's namespace."),
		"value_files": optionalTexts(
			"Values files, as paths or globs relative to the chart, or as URLs. A leading `/` means the " +
				"repository's root, and `$<ref>/` means the root of the source with that `ref`. Later files " +
				"override earlier files."),
		"ignore_missing_value_files": optionalFlag("Skip the `value_files` that do not exist. Default: `false`."),
		"values": optionalTexts(
			"Helm values as YAML documents, which override `value_files`. Later documents override earlier " +
				"documents. The plan shows what these values render to, even if Terraform marks them sensitive, " +
				"and masks only Secrets and obvious credentials. Put any other secret in `sensitive_values`."),
		"parameters": optionalTextMap(
			"Helm values by path, typed as by `helm --set`. They override `values`. Argo CD's variables, such as " +
				"`$ARGOCD_APP_NAME`, are expanded, and any other `$` stays as it is."),
		"string_parameters": optionalTextMap(
			"Helm values by path that stay strings, as with `helm --set-string`. They override `parameters`."),
		"file_parameters": optionalObjects(
			"Helm values that are read from files, as with `helm --set-file`. They override the source's other "+
				"values.", attributeMap{
				"name": requiredText("The path of the Helm value to set, such as `config.script`."),
				"path": requiredText("The file to read, with a path as in `value_files`."),
			}),
		"patches": patchesAttribute(
			"Kustomize patches to apply to the chart's output, in place of a post-renderer. The patches see each " +
				"object before the destination's namespace is filled in."),
		"skip_crds":              optionalFlag("Leave out the chart's `crds` directory. Default: `false`."),
		"skip_schema_validation": optionalFlag("Do not check the values against `values.schema.json`. Default: `false`."),
		"kube_version": optionalText(
			"The Kubernetes version that this chart sees. Default: the destination cluster's."),
		"api_versions": optionalTexts(
			"The APIs that this chart sees, in place of the destination cluster's APIs."),
	}
}

func kustomizeAttributes() attributeMap {
	return attributeMap{
		"name_prefix": optionalText("Replaces the kustomization's `namePrefix`."),
		"name_suffix": optionalText("Replaces the kustomization's `nameSuffix`."),
		"namespace":   optionalText("Replaces the kustomization's `namespace`."),
		"images": optionalTexts(
			"Images to replace, as with `kustomize edit set image`: `name:tag`, `name@digest` or `old=new:tag`."),
		"replicas": optionalObjects("Replica counts to set on the kustomization's workloads.", attributeMap{
			"name": requiredText("The name of the workload, such as a Deployment."),
			"count": schema.Int64Attribute{
				Required: true, Validators: []validator.Int64{int64validator.AtLeast(0)},
				MarkdownDescription: "The number of replicas for the workload.",
			},
		}),
		"common_labels": optionalTextMap("Labels to add to all objects, and to their selectors."),
		"force_common_labels": optionalFlag(
			"Let `common_labels` replace labels that the kustomization has. Default: `false`."),
		"label_without_selector": optionalFlag(
			"Keep `common_labels` out of selectors and pod templates. Default: `false`."),
		"label_include_templates": optionalFlag(
			"Add `common_labels` to pod templates although `label_without_selector` is set. Default: `false`."),
		"common_annotations": optionalTextMap("Annotations to add to all objects."),
		"force_common_annotations": optionalFlag(
			"Let `common_annotations` replace annotations that the kustomization has. Default: `false`."),
		"common_annotations_envsubst": optionalFlag(
			"Substitute the `ARGOCD_APP_*` variables in `common_annotations`. Default: `false`."),
		"patches":                   patchesAttribute("Patches to add to those of the kustomization."),
		"components":                optionalTexts("Kustomize components to add, as paths relative to `path`."),
		"ignore_missing_components": optionalFlag("Skip the `components` that do not exist. Default: `false`."),
		"kube_version": optionalText(
			"The Kubernetes version that the kustomization's `helmCharts` see. Default: the destination cluster's."),
		"api_versions": optionalTexts(
			"The APIs that the kustomization's `helmCharts` see, in place of the destination cluster's APIs."),
	}
}

func patchesAttribute(description string) schema.Attribute {
	return optionalObjects(description, attributeMap{
		"patch": optionalText("The text of a strategic merge patch or a JSON patch.", exactlyOneOf("path")),
		"path":  optionalText("The path of a file that holds the patch, in place of `patch`."),
		"target": optionalObject(
			"Selects the objects to patch. Default: the object that the patch itself names.", attributeMap{
				"group":               optionalText("The API group of the objects to patch. Default: any."),
				"version":             optionalText("The API version of the objects to patch. Default: any."),
				"kind":                optionalText("The kind of the objects to patch. Default: any."),
				"name":                optionalText("A regular expression for the names to patch. Default: any."),
				"namespace":           optionalText("The namespace of the objects to patch. Default: any."),
				"label_selector":      optionalText("A label selector for the objects to patch. Default: any."),
				"annotation_selector": optionalText("An annotation selector for the objects to patch. Default: any."),
			}),
		"options": schema.MapAttribute{
			Optional: true, ElementType: types.BoolType,
			MarkdownDescription: "Kustomize's options for the patch: `allowNameChange` and `allowKindChange`. " +
				"Default: both `false`.",
		},
	})
}

func directoryAttributes() attributeMap {
	variable := attributeMap{
		"name":  requiredText("The name of the Jsonnet variable or argument."),
		"value": requiredText("The value of the Jsonnet variable or argument."),
		"code":  optionalFlag("Treat `value` as Jsonnet code, and not as a string. Default: `false`."),
	}
	return attributeMap{
		"recurse": optionalFlag("Also read the files in the subdirectories of `path`. Default: `false`."),
		"include": optionalText(
			"A glob of the files to read, relative to `path`. `*` also matches `/`, and `{a,b}` matches either `a` " +
				"or `b`. Default: all files."),
		"exclude": optionalText("A glob of the files to leave out, even if they match `include`."),
		"jsonnet": optionalObject("Variables and libraries for the directory's `.jsonnet` files.", attributeMap{
			"ext_vars": optionalObjects("Jsonnet's external variables, which `std.extVar` reads.", variable),
			"tlas":     optionalObjects("Jsonnet's top-level arguments, for files that are functions.", variable),
			"libs": optionalTexts(
				"Directories in which Jsonnet looks for imports, relative to the repository's root."),
		}),
	}
}
