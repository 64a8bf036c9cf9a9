package intercept

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"text/template/parse"
)

// SpliceFile rewrites a chart's template, given its name within the chart. It
// adds no line break, so that errors keep their line numbers.
func (s *Session) SpliceFile(name, text string) string {
	return "{{" + s.addSite(name, "") + ".SplicedBegin .}}" + s.splice(name, text)
}

// splice leaves invalid text as it is, for the engine to report.
func (s *Session) splice(holder, text string) string {
	// No template that the text defines can have the whole text as its name.
	top, trees := parse.New(text), map[string]*parse.Tree{}
	top.Mode = parse.SkipFuncCheck
	if _, err := top.Parse(text, "", "", trees); err != nil {
		return text
	}
	p := splicer{session: s, text: text}
	for name, tree := range trees {
		if p.holder = name; tree == top {
			p.holder = holder
		}
		p.list(tree.Root)
	}
	return p.result()
}

// edit puts text in the place of the bytes from start to end.
type edit struct {
	start, end int
	text       string
}

type splicer struct {
	session      *Session
	text, holder string
	edits        []edit
	// mayGenerate counts the calls that can lead to a generated value.
	mayGenerate int
}

func (p *splicer) insert(at int, text string) { p.edits = append(p.edits, edit{at, at, text}) }

func (p *splicer) result() string {
	slices.SortStableFunc(p.edits, func(a, b edit) int { return cmp.Compare(a.start, b.start) })
	var spliced strings.Builder
	done := 0
	for _, e := range p.edits {
		spliced.WriteString(p.text[done:e.start])
		spliced.WriteString(e.text)
		done = e.end
	}
	return spliced.String() + p.text[done:]
}

func (p *splicer) list(list *parse.ListNode) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		switch node := node.(type) {
		case *parse.ActionNode:
			p.pipeline(node.Pipe, labelOf(p.text, node.Pos, node.Pipe))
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
	p.pipeline(node.Pipe, labelOf(p.text, node.Pos, node.Pipe))
	p.list(node.List)
	p.list(node.ElseList)
}

// rangeAction passes a range's pipeline through SplicedRange, if the body may
// generate. The pipeline is still evaluated last, so that errors point at it.
func (p *splicer) rangeAction(node *parse.RangeNode) {
	before := p.mayGenerate
	p.list(node.List)
	start, needed := int(node.Pipe.Cmds[0].Pos), p.mayGenerate > before
	if needed {
		p.insert(start, " "+p.session.addSite(p.holder, "")+".SplicedRange "+strconv.Itoa(len(node.Pipe.Decl))+" (")
	}
	p.pipeline(node.Pipe, labelOf(p.text, node.Pos, node.Pipe))
	if needed {
		p.insert(endOfCode(p.text, start, ""), ")")
	}
	p.list(node.ElseList)
}

// templateAction puts an action before {{template}} and one after it, inside its
// trim markers. A {{block}} cannot be followed so, and counts as part of its caller.
func (p *splicer) templateAction(node *parse.TemplateNode) {
	p.mayGenerate++
	label := labelOf(p.text, node.Pos, nil)
	if node.Pipe != nil {
		p.pipeline(node.Pipe, label)
	}
	if before, found := strings.CutSuffix(strings.TrimRight(p.text[:node.Pos], spaces), "template"); found {
		site := p.session.addSite(p.holder, label)
		p.insert(len(before), site+".SplicedEnter}}{{")
		p.insert(endOfCode(p.text, int(node.Pos), ""), "}}{{"+site+`.SplicedLeave ""`)
	}
}

func (p *splicer) pipeline(pipe *parse.PipeNode, label string) {
	for i, command := range pipe.Cmds {
		hasArguments := i > 0 || len(command.Args) > 1
		if hasArguments {
			p.formatCall(command, label)
		}
		for _, operand := range command.Args {
			p.operand(operand, label)
		}
		// The engine's own include and tpl must do the work, as only they know
		// the templates that an enclosing text defines.
		if name := calledFunction(command); hasArguments && (name == "include" || name == "tpl") {
			site := p.session.addSite(p.holder, label)
			p.insert(endOfCode(p.text, int(command.Pos), "|"), " | "+name+" "+site+".SplicedArgument | "+site+".SplicedLeave")
		}
	}
}

// neverGenerate are the replaced functions that need no key.
var neverGenerate = map[string]bool{
	"b32dec": true, "b64dec": true, "buildCustomCert": true, "decryptAES": true, "keys": true,
	"lookup": true, "mustToDate": true, "toDate": true, "unixEpoch": true, "values": true,
}

func (p *splicer) operand(node parse.Node, label string) {
	switch node := node.(type) {
	case *parse.PipeNode:
		p.pipeline(node, label)
	case *parse.ChainNode:
		p.operand(node.Node, label)
	case *parse.IdentifierNode:
		if method, replaced := methods[node.Ident]; replaced {
			if !neverGenerate[node.Ident] {
				p.mayGenerate++
			}
			start := int(node.Pos)
			p.edits = append(p.edits, edit{start, start + len(node.Ident), p.session.addSite(p.holder, label) + "." + method})
		}
	}
}

// formatCall makes the receiver of a time's Format an argument. Nothing else
// that a template can reach has such a method.
func (p *splicer) formatCall(command *parse.CommandNode, label string) {
	const method = ".Format"
	start := int(command.Pos)
	end := endOfCode(p.text, start, "|"+spaces)
	receiver, found := strings.CutSuffix(p.text[start:end], method)
	if !found {
		return
	}
	p.insert(start, p.session.addSite(p.holder, label)+".SplicedFormat ")
	if receiver == "" {
		p.edits = append(p.edits, edit{start, end, "."})
	} else {
		p.edits = append(p.edits, edit{end - len(method), end, ""})
	}
}

func calledFunction(command *parse.CommandNode) string {
	if function, ok := command.Args[0].(*parse.IdentifierNode); ok {
		return function.Ident
	}
	return ""
}
