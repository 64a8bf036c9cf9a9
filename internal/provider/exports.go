package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

const (
	idAttribute        = "id"
	instanceAttribute  = "instance_id"
	renderedAttribute  = "rendered"
	revisionsAttribute = "revisions"
	statusAttribute    = "status"
	driftAttribute     = "drift"
	healthAttribute    = "health"
	borrowedAttribute  = "borrowed"
	leftoversAttribute = "leftovers"
)

const (
	renderedDescription = "The objects as canonical JSON, by `<application path>: <Kind>[.<group>] " +
		"[<namespace>/]<name>`. " +
		"Away from the home cluster the path ends in `@<cluster>`. " +
		"A Secret's values, other credentials and hashes are masked, and a CRD's schemas stand as digests."
	revisionsDescription = "The commit or digest of each source, by `<repo_url>@<target_revision>`, and the version " +
		"of each chart, by `<repo_url>/<chart>@<target_revision>`."
)

func exportAttributes() attributeMap {
	text := func(description string) schema.StringAttribute {
		return schema.StringAttribute{Computed: true, MarkdownDescription: description}
	}
	return attributeMap{
		idAttribute: text("`<control_namespace>/<name>`."),
		instanceAttribute: text(
			"Ties this resource instance to its record in the cluster, so that destroying another one of the same " +
				"name deletes nothing."),
		renderedAttribute: schema.MapAttribute{
			Computed: true, ElementType: types.StringType,
			MarkdownDescription: renderedDescription + " A refresh writes drift into it and, with `compact_rendered`, " +
				"digests of what does not change.",
		},
		revisionsAttribute: schema.MapAttribute{
			Computed: true, ElementType: types.StringType,
			MarkdownDescription: revisionsDescription + " A commit that changes no object changes nothing here.",
		},
		statusAttribute: text("`synced`, `drifted`, or `incomplete` if the last apply did not finish."),
		driftAttribute: schema.ListAttribute{
			Computed: true, ElementType: types.StringType,
			MarkdownDescription: "One sentence for each difference from what was applied: the object, the field, " +
				"and the field manager that changed it. A field that is no longer healed is here too, whatever `status` is.",
		},
		borrowedAttribute: schema.ListAttribute{
			Computed: true, ElementType: types.StringType,
			MarkdownDescription: "The keys in `rendered` of the adopted objects that are only partly this resource's, " +
				"which a prune or a destroy does not delete. Null if there are none.",
		},
		leftoversAttribute: schema.ListAttribute{
			Computed: true, ElementType: types.StringType,
			MarkdownDescription: "In the plan of a create: the objects that the apply deletes, because a first apply " +
				"that was killed has made them and the sources no longer have them. Null otherwise.",
		},
		healthAttribute: text(
			"The worst health among the objects at the last refresh: `Healthy`, `Suspended`, `Progressing`, " +
				"`Missing` or `Degraded`."),
	}
}
