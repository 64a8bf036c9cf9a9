package intercept

import (
	"strconv"
	"strings"
	"text/template/parse"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/meter"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/splice"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/trace"
)

// SpliceFile rewrites a chart's template, given its name within the chart. It
// adds no line break, so that errors keep their line numbers.
func (s *Session) SpliceFile(name, text string) (string, error) {
	spliced, err := s.splice(name, text)
	return "{{" + s.addSite(name, "") + ".SplicedBegin .}}" + spliced, err
}

// splice leaves invalid text as it is, for the engine to report.
func (s *Session) splice(holder, text string) (string, error) {
	if err := meter.CheckText(text); err != nil {
		return "", err
	}
	top, trees := splice.Parse(text)
	edits, err := meter.Edits(text, trees, s.meterSite)
	if err != nil {
		return "", err
	}
	p := splicer{session: s, text: text, edits: edits}
	for name, tree := range trees {
		p.holder = name
		if tree == top {
			p.holder = holder
		}
		p.list(tree.Root)
	}
	spliced := splice.Apply(text, p.edits)
	if s.tracer != nil {
		spliced = trace.Rewrite(spliced, s.meterSite+".SplicedTracer")
	}
	return spliced, nil
}

// SplicedTracer is what a traced template reports to.
func (c *site) SplicedTracer() *trace.Tracer { return c.session.tracer }

type splicer struct {
	session      *Session
	text, holder string
	edits        []splice.Edit
	// mayGenerate counts the calls that can lead to a generated value.
	mayGenerate int
}

// action is what a call's label is made from. Few actions have a call that needs one.
type action struct {
	at   parse.Pos
	pipe *parse.PipeNode
}

func (p *splicer) addSite(in action) string {
	return p.session.addSite(p.holder, labelOf(p.text, in.at, in.pipe))
}

func (p *splicer) insert(at int, text string) { p.replace(at, at, text) }

func (p *splicer) replace(start, end int, text string) {
	p.edits = append(p.edits, splice.Edit{Start: start, End: end, Text: text})
}

func (p *splicer) list(list *parse.ListNode) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		switch node := node.(type) {
		case *parse.ActionNode:
			p.pipeline(node.Pipe, action{node.Pos, node.Pipe})
		case *parse.IfNode:
			p.branch(node.BranchNode)
		case *parse.RangeNode:
			p.rangeAction(node)
		case *parse.WithNode:
			p.branch(node.BranchNode)
		case *parse.TemplateNode:
			p.templateAction(node)
		}
	}
}

func (p *splicer) branch(node parse.BranchNode) {
	p.pipeline(node.Pipe, action{node.Pos, node.Pipe})
	p.list(node.List)
	p.list(node.ElseList)
}

// rangeAction passes a range's pipeline through SplicedRange, if the body may
// generate. The pipeline is still evaluated last, so that errors point at it.
func (p *splicer) rangeAction(node *parse.RangeNode) {
	before := p.mayGenerate
	p.list(node.List)
	needed := p.mayGenerate > before
	start := int(node.Pipe.Cmds[0].Pos)
	var closing string
	if needed {
		call := p.session.addSite(p.holder, "") + ".SplicedRange " + strconv.Itoa(len(node.Pipe.Decl))
		// The parser takes "range $a, $b" for a range over $b, and wants a variable after the comma.
		followsComma := strings.HasSuffix(strings.TrimRight(p.text[:start], splice.Spaces), ",")
		if followsComma {
			closing = " | " + call
		} else {
			closing = ")"
			p.insert(start, " "+call+" (")
		}
	}
	p.pipeline(node.Pipe, action{node.Pos, node.Pipe})
	if needed {
		p.insert(splice.EndOfCode(p.text, start, ""), closing)
	}
	p.list(node.ElseList)
}

// templateAction puts an action before {{template}} and one after it, inside its
// trim markers. A {{block}} cannot be followed so, and counts as part of its caller.
func (p *splicer) templateAction(node *parse.TemplateNode) {
	p.mayGenerate++
	in := action{at: node.Pos}
	if node.Pipe != nil {
		p.pipeline(node.Pipe, in)
	}
	if before, found := strings.CutSuffix(strings.TrimRight(p.text[:node.Pos], splice.Spaces), "template"); found {
		site := p.addSite(in)
		p.insert(len(before), site+".SplicedEnter}}{{")
		p.insert(splice.EndOfCode(p.text, int(node.Pos), ""), "}}{{"+site+`.SplicedLeave ""`)
	}
}

func (p *splicer) pipeline(pipe *parse.PipeNode, in action) {
	for i, command := range pipe.Cmds {
		hasArguments := i > 0 || len(command.Args) > 1
		if hasArguments {
			p.formatCall(command, in)
		}
		for _, operand := range command.Args {
			p.operand(operand, in)
		}
		// The engine's own include and tpl must do the work, as only they know
		// the templates that an enclosing text defines.
		if name := splice.CalledFunction(command); hasArguments && (name == "include" || name == "tpl") {
			site := p.addSite(in)
			end := splice.EndOfCode(p.text, int(command.Pos), "|")
			p.insert(end, " | "+name+" "+site+".SplicedArgument | "+site+".SplicedLeave")
		}
	}
}

// neverGenerate are the replaced functions that need no key.
var neverGenerate = map[string]bool{
	"b32dec": true, "b64dec": true, "buildCustomCert": true, "decryptAES": true, "keys": true,
	"lookup": true, "mustToDate": true, "toDate": true, "unixEpoch": true, "values": true,
}

func (p *splicer) operand(node parse.Node, in action) {
	switch node := node.(type) {
	case *parse.PipeNode:
		p.pipeline(node, in)
	case *parse.ChainNode:
		p.operand(node.Node, in)
	case *parse.IdentifierNode:
		start, method := int(node.Pos), methods[node.Ident]
		if meter.Replaces(node.Ident) {
			p.replace(start, start+len(node.Ident), p.session.meterSite+"."+method)
		} else if method != "" {
			if !neverGenerate[node.Ident] {
				p.mayGenerate++
			}
			p.replace(start, start+len(node.Ident), p.addSite(in)+"."+method)
		}
	}
}

// formatCall makes the receiver of a time's Format an argument. Nothing else
// that a template can reach has such a method.
func (p *splicer) formatCall(command *parse.CommandNode, in action) {
	const method = ".Format"
	start := int(command.Pos)
	end := splice.EndOfCode(p.text, start, "|"+splice.Spaces)
	receiver, found := strings.CutSuffix(p.text[start:end], method)
	if !found {
		return
	}
	p.insert(start, p.addSite(in)+".SplicedFormat ")
	if receiver == "" {
		p.replace(start, end, ".")
	} else {
		p.replace(end-len(method), end, "")
	}
}
