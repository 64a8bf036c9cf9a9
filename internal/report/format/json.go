package format

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/report/diff"
)

// jsonVersion is that of the shape below. Users' policies read it, so a key is only ever added, which raises the
// second number. The guide to the commands describes each key.
const jsonVersion = "1.0"

type jsonReport struct {
	FormatVersion string            `json:"format_version"`
	Title         string            `json:"title"`
	HasChanges    bool              `json:"has_changes"`
	Unchanged     int               `json:"unchanged_applications"`
	Hidden        int               `json:"hidden_changes"`
	Revisions     []jsonRevision    `json:"revisions"`
	Images        []jsonImage       `json:"images"`
	Risks         []jsonRisk        `json:"risks"`
	Warnings      []jsonMessage     `json:"warnings"`
	Conflicts     []string          `json:"conflicts"`
	NotCompared   []jsonGap         `json:"not_compared"`
	Notes         []jsonMessage     `json:"notes"`
	Applications  []jsonApplication `json:"applications"`
	Objects       []jsonObject      `json:"objects"`
}

type jsonRevision struct {
	Source string `json:"source"`
	Chart  string `json:"chart"`
	Before string `json:"before"`
	After  string `json:"after"`
}

type jsonImage struct {
	Repository string           `json:"repository"`
	Before     report.Reference `json:"before"`
	After      report.Reference `json:"after"`
	Objects    []string         `json:"objects"`
}

type jsonRisk struct {
	Rule    string `json:"rule"`
	Subject string `json:"subject"`
	Message string `json:"message"`
	Object  string `json:"object"`
}

type jsonMessage struct {
	Code    string `json:"code"`
	Subject string `json:"subject"`
	Message string `json:"message"`
}

type jsonApplication struct {
	Path       string        `json:"path"`
	Address    string        `json:"address"`
	Kind       string        `json:"kind"`
	Action     report.Action `json:"action"`
	FormerPath string        `json:"former_path"`
}

type jsonObject struct {
	Key         string         `json:"key"`
	Application string         `json:"application"`
	Address     string         `json:"address"`
	Cluster     string         `json:"cluster"`
	Group       string         `json:"group"`
	Kind        string         `json:"kind"`
	Namespace   string         `json:"namespace"`
	Name        string         `json:"name"`
	Action      report.Action  `json:"action"`
	Note        string         `json:"note"`
	Restarts    bool           `json:"restarts"`
	Drift       []string       `json:"drift"`
	DriftDiff   []string       `json:"drift_diff"`
	Diff        []string       `json:"diff"`
	Before      map[string]any `json:"before"`
	After       map[string]any `json:"after"`
}

// JSON returns the whole report for a program, with nothing folded or cut. No list is ever null.
func JSON(r *report.Report) (string, error) {
	warnings := messagesOf("", r.Warnings)
	for _, code := range slices.Sorted(maps.Keys(r.Logged)) {
		warnings = append(warnings, messagesOf(string(code), r.Logged[code])...)
	}
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(jsonReport{
		FormatVersion: jsonVersion, Title: r.Title, HasChanges: r.HasChanges(), Unchanged: r.Unchanged, Hidden: r.Hidden,
		Revisions:    each(r.Revisions, revisionInJSON),
		Images:       each(r.Images, imageInJSON),
		Risks:        each(r.Risks, riskInJSON),
		Warnings:     warnings,
		Conflicts:    append([]string{}, r.Conflicts...),
		NotCompared:  gapsInJSON(r),
		Notes:        messagesOf("", r.Notes),
		Applications: each(r.Applications, applicationInJSON),
		Objects:      each(r.Changes(), objectInJSON),
	})
	return withVisibleEscapes(out.String()), err
}

func each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func messagesOf(code string, items []report.Item) []jsonMessage {
	return each(items, func(item report.Item) jsonMessage { return jsonMessage{code, item.Subject, item.Text} })
}

func revisionInJSON(r report.Revision) jsonRevision {
	return jsonRevision{Source: r.Source, Chart: r.Chart, Before: r.Before, After: r.After}
}

func imageInJSON(image report.Image) jsonImage {
	return jsonImage{image.After.Repository(), image.Before, image.After, each(image.Changes, keyOf)}
}

func riskInJSON(risk report.Risk) jsonRisk {
	return jsonRisk{Rule: string(risk.Rule), Subject: risk.Subject, Message: risk.Text, Object: keyOf(risk.Change)}
}

func applicationInJSON(a *report.Application) jsonApplication {
	return jsonApplication{a.Path, a.Address, cmp.Or(a.Kind, "application"), a.Action, a.Former}
}

func objectInJSON(c *report.Change) jsonObject {
	wholeLine := func(line diff.Line) string { return string(line.Op) + " " + line.Text }
	return jsonObject{
		Key: keyOf(c), Application: c.Application.Path, Address: c.Application.Address,
		Cluster: c.ID.Cluster, Group: c.ID.Group, Kind: c.ID.Kind, Namespace: c.ID.Namespace, Name: c.ID.Name,
		Action: c.Action, Note: c.Note, Restarts: c.Restarts(),
		Drift: append([]string{}, c.Drift...), DriftDiff: each(c.DriftDiff, wholeLine), Diff: each(c.Diff, wholeLine),
		Before: c.Before, After: c.After,
	}
}

// keyOf returns the key of a change's object in a rendered map, or "" for nil.
func keyOf(c *report.Change) string {
	if c == nil {
		return ""
	}
	return c.ID.Key(c.Application.Path)
}

// withVisibleEscapes escapes the characters that JSON allows in a string and a terminal would act on.
func withVisibleEscapes(text string) string {
	var out strings.Builder
	for _, r := range text {
		if r == '\n' || unicode.IsGraphic(r) {
			out.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	return out.String()
}
