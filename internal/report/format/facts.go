package format

import (
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report"
)

const imagesTitle = "Images"

// factsOf says what a report's changes come to.
func factsOf(r *report.Report) []list {
	commits, charts := list{Title: "Commits"}, list{Title: "Charts"}
	for _, revision := range r.Revisions {
		text := move(revision.Before, revision.After)
		if revision.Chart == "" {
			commits.Items = append(commits.Items, report.Item{Subject: revision.Source, Text: text})
		} else if item := (report.Item{Subject: revision.Chart, Text: text}); !slices.Contains(charts.Items, item) {
			charts.Items = append(charts.Items, item)
		}
	}
	images := list{Title: imagesTitle, Targets: map[report.Item]int{}}
	for _, image := range r.Images {
		images.add(describeImage(image), image.Changes[0])
	}
	restarts := list{Title: "Pods restart", Targets: map[report.Item]int{}}
	for _, change := range r.Changes() {
		if change.Restarts() {
			restarts.add(report.Item{Subject: change.ID.String()}, change)
		}
	}
	return withItems(commits, charts, images, restarts)
}

// add appends an item that leads to a change, if there is one.
func (l *list) add(item report.Item, change *report.Change) {
	l.Items = append(l.Items, item)
	if change != nil {
		l.Targets[item] = change.Number
	}
}

func move(before, after string) string {
	if before == "" {
		return report.Short(after) + " (new)"
	}
	return report.Short(before) + " to " + report.Short(after)
}

func describeImage(image report.Image) report.Item {
	item := report.Item{Subject: image.After.Repository()}
	switch {
	case image.Before == "":
		item.Text = move("", image.After.Version())
	case image.Before.Repository() == item.Subject:
		item.Text = move(image.Before.Version(), image.After.Version())
	default:
		item.Text = report.Short(image.After.Version()) + ", in place of " + report.Short(string(image.Before))
	}
	return item
}
