package main

import (
	"context"
	"fmt"
	"strings"
	"time"
)

// tool is a provider, by the name that the table gives it.
type tool string

const (
	gitops       tool = "gitops"
	helmProvider tool = "Helm provider"
)

// deployment is some releases of a chart, each in a namespace of its own.
type deployment struct {
	tool  tool
	chart string
	count int
	// asSet has one gitops_application_set generate them, and not each be a resource.
	asSet, compact bool
}

// route is the way to the API server.
type route struct {
	proxied bool
	latency time.Duration
}

var (
	direct  = route{}
	counted = route{proxied: true}
	remote  = route{proxied: true, latency: 50 * time.Millisecond}
)

// workspace is a Terraform directory with a deployment.
type workspace struct {
	*stage
	deployment
	name string
	// edits is a value of the first release. Raising it changes a ConfigMap and rolls a Deployment.
	edits int
}

const (
	gitopsBlock = `terraform {
  required_providers {
    gitops = { source = "terraformprovidergitops/gitops" }
  }
}
provider "gitops" {
  compact_rendered = %t
}
`
	applicationBlock = `resource "gitops_application" %[1]q {
  name        = %[1]q
  destination = { namespace = %[1]q }
  sources     = [{ repo_url = %[2]q, chart = %[3]q, target_revision = "1.0.0", helm = { values = [%[4]q] } }]
}
`
	setBlock = `resource "gitops_application_set" %[1]q {
  name       = %[1]q
  generators = [{ list = { elements = [for i in range(%[4]d) : { name = "%[1]s-${i}" }] } }]
  template = {
    name        = "{{ .name }}"
    destination = { namespace = "{{ .name }}" }
    sources     = [{ repo_url = %[2]q, chart = %[3]q, target_revision = "1.0.0", helm = { values = ["greeting: {{ .name }}"] } }]
  }
}
`
	releaseBlock = `resource "helm_release" %[1]q {
  name             = %[1]q
  namespace        = %[1]q
  create_namespace = true
  repository       = %[2]q
  chart            = %[3]q
  version          = "1.0.0"
  values           = [%[4]q]
}
`
)

func (w *workspace) configuration() string {
	var text strings.Builder
	block := releaseBlock
	if w.tool == gitops {
		block = applicationBlock
		fmt.Fprintf(&text, gitopsBlock, w.compact)
	}
	if w.asSet {
		return text.String() + fmt.Sprintf(setBlock, w.name, w.charts.URL, w.chart, w.count)
	}
	for i := range w.count {
		name := fmt.Sprintf("%s-%d", w.name, i)
		values := "greeting: " + name
		if i == 0 {
			values += strings.Repeat("!", w.edits)
		}
		fmt.Fprintf(&text, block, name, w.charts.URL, w.chart, values)
	}
	return text.String()
}

// create applies a deployment under new names, with empty caches, until it is ready.
func (s *stage) create(ctx context.Context, d deployment, via route) (*workspace, sample, error) {
	w := &workspace{stage: s, deployment: d, name: s.newName()}
	resources := d.count
	if d.asSet {
		resources = 1
	}
	cost, err := w.run(ctx, via, fmt.Sprintf("Resources: %d added", resources), "apply", "-auto-approve")
	return w, cost, err
}

func (w *workspace) emptyPlan(ctx context.Context, via route) (sample, error) {
	return w.run(ctx, via, "No changes.", "plan")
}

// change plans a change of one release, and then applies that plan.
func (w *workspace) change(ctx context.Context) (sample, error) {
	w.edits++
	planned, err := w.run(ctx, direct, "0 to add, 1 to change, 0 to destroy", "plan", "-out=tfplan")
	if err != nil {
		return sample{}, err
	}
	applied, err := w.run(ctx, direct, "0 added, 1 changed, 0 destroyed", "apply", "tfplan")
	return planned.plus(applied), err
}

func (w *workspace) run(ctx context.Context, via route, proof string, args ...string) (sample, error) {
	if err := writeFiles(w.path(w.name), map[string]string{"main.tf": w.configuration()}); err != nil {
		return sample{}, err
	}
	kubeconfig := w.cluster.Kubeconfig
	if via.proxied {
		kubeconfig = w.path(proxiedKubeconfig)
	}
	w.proxy.SetLatency(via.latency)
	command := w.command(ctx, w.path(w.name), w.terraform, args...)
	command.Env = append(command.Env, "KUBE_CONFIG_PATH="+kubeconfig, "TF_CLI_ARGS=-no-color -input=false")
	before := len(w.proxy.Requests())
	cost, err := timed(command, proof)
	cost.requests = len(w.proxy.Requests()) - before
	return cost, err
}
