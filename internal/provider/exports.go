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
	renderedDescription = "The rendered objects as canonical JSON, with keys of the form `<application path>: " +
		"<Kind>[.<group>] [<namespace>/]<name>`. For another cluster than that of the provider's `kubernetes` " +
		"connection, the path ends in `@<cluster>`. The values of Secrets, other credentials and hashes are " +
		"masked, and a digest replaces each schema of a CRD."
	revisionsDescription = "The commit or digest of each source, with keys of the form " +
		"`<repo_url>@<target_revision>`, and the version of each chart, with keys of the form " +
		"`<repo_url>/<chart>@<target_revision>`."
)

func exportAttributes() attributeMap {
	text := func(description string) schema.StringAttribute {
		return schema.StringAttribute{Computed: true, MarkdownDescription: description}
	}
	return attributeMap{
		idAttribute: text("The resource's id, in the form `<control_namespace>/<name>`."),
		instanceAttribute: text(
			"An id that ties this Terraform resource to its record, the list in the cluster of what it has " +
				"applied. Because of this id, destroying another resource with the same name deletes none of these " +
				"objects."),
		renderedAttribute: schema.MapAttribute{
			Computed: true, ElementType: types.StringType,
			MarkdownDescription: renderedDescription + " A refresh writes drift into this map. With the provider's " +
				"`compact_rendered`, it replaces unchanged objects by digests.",
		},
		revisionsAttribute: schema.MapAttribute{
			Computed: true, ElementType: types.StringType,
			MarkdownDescription: revisionsDescription + " A commit that changes no object does not change this map.",
		},
		statusAttribute: text(
			"`synced` if the cluster has what was applied, `drifted` if it differs, or `incomplete` if the last " +
				"apply did not finish."),
		driftAttribute: schema.ListAttribute{
			Computed: true, ElementType: types.StringType,
			MarkdownDescription: "One sentence for each difference between the cluster and what was applied. It " +
				"names the object, the field, and the field manager that changed the field. A field that the " +
				"provider has given up restoring is listed too, even if `status` is `synced`.",
		},
		borrowedAttribute: schema.ListAttribute{
			Computed: true, ElementType: types.StringType,
			MarkdownDescription: "The keys in `rendered` of adopted objects of which the sources state only a " +
				"part. A prune or a destroy does not delete these objects. Null if there are none.",
		},
		leftoversAttribute: schema.ListAttribute{
			Computed: true, ElementType: types.StringType,
			MarkdownDescription: "The objects that a create will delete, because an earlier first apply made them " +
				"before it was killed, and the sources no longer have them. Null except in the plan of such a " +
				"create.",
		},
		healthAttribute: text(
			"The worst health among the objects at the last refresh: `Healthy`, `Suspended`, `Progressing`, " +
				"`Missing` or `Degraded`."),
	}
}
