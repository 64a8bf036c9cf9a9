package engine

import (
	"context"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/adopt"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/credential"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/record"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/warncode"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/engine/write"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/kube/cluster"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/parallel"
)

// checkAdoptions tells what the apply overwrites in the objects that it adopts. The plan shows those as new.
func (r *review) checkAdoptions(ctx context.Context) {
	adopted := slices.DeleteFunc(slices.Clone(r.tasks), func(task *write.Task) bool { return !r.isAdopted(task) })
	if len(adopted) == 0 {
		return
	}
	forms := r.realForms(ctx)
	var secrets []string
	for _, one := range forms {
		secrets = append(secrets, one.Hidden()...)
	}
	for _, task := range adopted {
		secrets = append(secrets, object.ContentsOf(r.liveOf(task))...)
	}
	known := credential.NewKnown(secrets, object.ShortestKnown)

	_ = parallel.Each(adopted, func(task *write.Task) error {
		comparison := adopt.Comparison{Live: r.liveOf(task), Wanted: task.Forms, Secrets: known}
		if real, isRealized := forms[task.ID]; isRealized {
			comparison.Wanted = real
			// A plan has no key, so even its real render has placeholders for encrypted values.
			comparison.MayHide = task.LacksSecrets || object.HoldsPlaceholder(object.Canonical(real.Manifest))
		} else {
			comparison.MayHide = task.Templated
		}
		takeover := adopt.Takeover{
			Object:     object.Mask{}.ShownID(task.ID).String(),
			Overwrites: r.asWritten(ctx, task, comparison).Overwrites(),
		}
		r.add(task.Path(), warncode.Adoption, takeover.String(), false)
		return nil
	})
}

// isAdopted leaves out a predecessor's objects, whose difference the plan itself shows.
func (r *review) isAdopted(task *write.Task) bool {
	obj, entry := r.liveOf(task), r.entry(task.ID)
	adopts := r.adoption.Mode == adopt.New || r.adoption.Mode == adopt.All
	isNew := task.Role == record.Rendered && !entry.IsRecorded()
	exists := obj != nil && !r.adoption.Predecessor.Has(obj)
	return adopts && isNew && exists
}

// realForms returns the objects with their real values: only those tell whether a live secret stays. It returns nil
// if they cannot be rendered, which the apply will report.
func (r *review) realForms(ctx context.Context) map[object.ID]record.Forms {
	t := r.request.Rendering.Tree
	if r.request.Rendering.HasPlaceholders() {
		if r.request.Realize == nil {
			return nil
		}
		real, err := r.request.Realize(ctx)
		if err != nil {
			return nil
		}
		t = real.Tree
	}
	forms := map[object.ID]record.Forms{}
	for _, obj := range t.Objects {
		forms[obj.ID] = obj.Forms()
	}
	return forms
}

// asWritten replaces the wanted object of a comparison by the request that the apply would send, which spares ignored
// fields, or better by the server's answer to a dry run of that request. There is no dry run of an object with hidden
// values, which a plan never sends, nor of a workload, since a plan cannot write as its controller would.
func (r *review) asWritten(ctx context.Context, task *write.Task, c adopt.Comparison) adopt.Comparison {
	wanted := &write.Task{Item: task.Item, Forms: c.Wanted}
	request, _, err := write.RequestOver(wanted, c.Live, &record.Entry{}, r.target.Applications.Rules(task.Item))
	if err != nil {
		// The dry run reports a rule of ignore_differences that fails.
		return c
	}
	request.SetResourceVersion("")
	c.Wanted.Manifest = request.Object
	hasHidden := c.MayHide || c.Wanted.Shown != nil
	if hasHidden || !r.request.DryRun || task.IsDelegated() {
		return c
	}
	at := r.live.EndpointOf(task.ID)
	if answer, err := at.Client.DryRun().Apply(cluster.WithoutWarnings(ctx), at.Resource, request); err == nil {
		c.Wanted.Manifest = answer.Object
		c.IsAnswer = true
	}
	return c
}
