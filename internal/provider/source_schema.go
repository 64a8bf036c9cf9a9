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
			"A git repository (HTTPS, SSH or `file://`), a Helm repository, an OCI registry, or a plain directory, "+
				"which is read as it is on disk. Nothing outside it is read.",
			stringvalidator.LengthAtLeast(1), exactlyOneOf("objects")),
		"target_revision": optionalText(
			"A branch, tag, commit, or semver range of tags such as `1.x`; a chart's version or range; " +
				"or an artifact's tag or digest. Default: `HEAD`, or the latest."),
		"chart": optionalText("The chart to pull from `repo_url`.",
			conflictsWith("path", "ref", "kustomize", "directory")),
		"path": optionalText(
			"The directory to render. Default: the repository's root, or nothing if `ref` is set."),
		"ref": optionalText(
			"A name by which other sources' value files reach this repository's root, as `$<ref>/values.yaml`."),
		"objects": schema.ListAttribute{
			Optional: true, Sensitive: true, ElementType: types.StringType,
			MarkdownDescription: "YAML or JSON documents, in place of a repository. " +
				"The plan shows them in `rendered`, where Secrets are masked, and not here. " +
				"Like every attribute, they are kept in state as written.",
			Validators: []validator.List{
				listvalidator.NoNullValues(),
				conflictsWith("target_revision", "path", "chart", "ref", "helm", "kustomize", "directory"),
			},
		},
		"helm": optionalObject(
			"Renders the path as a Helm chart. A path with a `Chart.yaml` and no kustomization is one anyway.",
			helmAttributes(), conflictsWith("kustomize", "directory")),
		"kustomize": optionalObject("Edits to the path's kustomization.",
			kustomizeAttributes(), conflictsWith("directory")),
		"directory": optionalObject("Renders the path as plain YAML, JSON and Jsonnet files.", directoryAttributes()),
	}
}

func helmAttributes() attributeMap {
	return attributeMap{
		"release_name": optionalText("The release's name, as templates see it. Default: the application's name."),
		"namespace":    optionalText("The release's namespace, as templates see it. Default: the destination's."),
		"value_files": optionalTexts(
			"Values files or globs, relative to the chart. " +
				"A leading `/` means the repository's root, and `$<ref>/` that of another source. Later ones win."),
		"ignore_missing_value_files": optionalFlag("Pass over value files that do not exist. Default: `false`."),
		"values": optionalTexts(
			"YAML documents laid over the value files. Later ones win. " +
				"The plan shows what they render to, even if they are marked sensitive, and masks only Secrets and " +
				"plain credentials: use `sensitive_values` for any other secret."),
		"parameters": optionalTextMap("Values by path, typed as by `--set`. They beat `values`. " +
			"Argo CD's variables, such as `$ARGOCD_APP_NAME`, are expanded, and any other `$` stays."),
		"string_parameters": optionalTextMap(
			"Values by path that stay strings, as by `--set-string`. They beat `parameters`."),
		"file_parameters": optionalObjects("Values read from files, as by `--set-file`. They beat all others.", attributeMap{
			"name": requiredText("The value's path."),
			"path": requiredText("The file, found as value files are."),
		}),
		"patches": patchesAttribute("Kustomize patches on the chart's output, in place of a " +
			"post-renderer. They see objects before the default namespace is set."),
		"skip_crds":              optionalFlag("Leave out the chart's `crds` directory. Default: `false`."),
		"skip_schema_validation": optionalFlag("Do not check the values against `values.schema.json`. Default: `false`."),
		"kube_version":           optionalText("The Kubernetes version that this chart sees. Default: the destination's."),
		"api_versions":           optionalTexts("The APIs that this chart sees, in place of the destination's."),
	}
}

func kustomizeAttributes() attributeMap {
	return attributeMap{
		"name_prefix": optionalText("Replaces the kustomization's `namePrefix`."),
		"name_suffix": optionalText("Replaces its `nameSuffix`."),
		"namespace":   optionalText("Replaces its `namespace`."),
		"images": optionalTexts(
			"Images, as for `kustomize edit set image`: `name:tag`, `name@digest` or `old=new:tag`."),
		"replicas": optionalObjects("Replica counts.", attributeMap{
			"name": requiredText("The workload's name."),
			"count": schema.Int64Attribute{
				Required: true, MarkdownDescription: "Its replicas.", Validators: []validator.Int64{int64validator.AtLeast(0)},
			},
		}),
		"common_labels": optionalTextMap("Labels for all objects, selectors included."),
		"force_common_labels": optionalFlag(
			"Let `common_labels` replace labels that the kustomization has. Default: `false`."),
		"label_without_selector": optionalFlag(
			"Keep `common_labels` out of selectors and templates. Default: `false`."),
		"label_include_templates": optionalFlag(
			"With `label_without_selector`, still label templates. Default: `false`."),
		"common_annotations": optionalTextMap("Annotations for all objects."),
		"force_common_annotations": optionalFlag(
			"Let `common_annotations` replace annotations that the kustomization has. Default: `false`."),
		"common_annotations_envsubst": optionalFlag(
			"Substitute the `ARGOCD_APP_*` variables in `common_annotations`. Default: `false`."),
		"patches":                   patchesAttribute("Patches to add to the kustomization's."),
		"components":                optionalTexts("Components to add, relative to the path."),
		"ignore_missing_components": optionalFlag("Pass over components that do not exist. Default: `false`."),
		"kube_version": optionalText(
			"The Kubernetes version that `helmCharts` see. Default: the destination's."),
		"api_versions": optionalTexts("The APIs that `helmCharts` see, in place of the destination's."),
	}
}

func patchesAttribute(description string) schema.Attribute {
	return optionalObjects(description, attributeMap{
		"patch": optionalText("A strategic merge or JSON patch.", exactlyOneOf("path")),
		"path":  optionalText("A file that holds one."),
		"target": optionalObject("The objects to patch. Default: the one that the patch names.", attributeMap{
			"group":               optionalText("Their API group. Default: any."),
			"version":             optionalText("Their API version. Default: any."),
			"kind":                optionalText("Their kind. Default: any."),
			"name":                optionalText("Their name, as a regular expression. Default: any."),
			"namespace":           optionalText("Their namespace. Default: any."),
			"label_selector":      optionalText("A selector of their labels. Default: any."),
			"annotation_selector": optionalText("A selector of their annotations. Default: any."),
		}),
		"options": schema.MapAttribute{
			Optional: true, ElementType: types.BoolType,
			MarkdownDescription: "`allowNameChange` and `allowKindChange`. Default: both `false`.",
		},
	})
}

func directoryAttributes() attributeMap {
	variable := attributeMap{
		"name":  requiredText("Its name."),
		"value": requiredText("Its value."),
		"code":  optionalFlag("The value is Jsonnet code, not a string. Default: `false`."),
	}
	return attributeMap{
		"recurse": optionalFlag("Read subdirectories too. Default: `false`."),
		"include": optionalText(
			"A glob of the files to read, relative to the path. `*` crosses `/`, and `{a,b}` is either. Default: all."),
		"exclude": optionalText("A glob of the files to leave out. It beats `include`."),
		"jsonnet": optionalObject("The inputs of `.jsonnet` files.", attributeMap{
			"ext_vars": optionalObjects("External variables.", variable),
			"tlas":     optionalObjects("Top-level arguments.", variable),
			"libs":     optionalTexts("Import directories, relative to the repository's root."),
		}),
	}
}
