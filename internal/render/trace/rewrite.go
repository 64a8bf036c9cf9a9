package trace

import (
	"fmt"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/splice"
)

// How a call gets each of its arguments. A call's layout has one of these letters for each.
const (
	reported = 'r'
	// constant is a number, a boolean or nil. It takes its type from the function, so it has to stay as it is.
	constant = 'c'
	// piped is the last argument, and is reported first.
	piped = 'p'
)

// Rewrite makes a text that package intercept has spliced report to a Tracer. handle is the template code that yields
// the Tracer. Invalid text stays as it is, for the engine to report. Line numbers are lost.
func Rewrite(text, handle string) string {
	top, trees := splice.Parse(text)
	if top == nil {
		return text
	}
	r := rewriter{handle: handle}
	var definitions strings.Builder
	for name, tree := range trees {
		r.list(tree.Root)
		if tree != top {
			fmt.Fprintf(&definitions, "{{define %q}}%s{{end}}", name, tree.Root)
		}
	}
	return definitions.String() + top.Root.String()
}

// rewriter changes a parsed template in place. The tree is only printed afterwards, so new code can be a mere word.
type rewriter struct{ handle string }

// report returns a command that calls a method of the Tracer.
func (r rewriter) report(format string, args ...any) *parse.CommandNode {
	code := parse.NewIdentifier(r.handle + "." + fmt.Sprintf(format, args...))
	return &parse.CommandNode{NodeType: parse.NodeCommand, Args: []parse.Node{code}}
}

// through returns an operand that passes another through a method of the Tracer.
func (r rewriter) through(method string, operand parse.Node) parse.Node {
	call := r.report("%s", method)
	call.Args = append(call.Args, operand)
	return parse.NewIdentifier("(" + call.String() + ").Value")
}

func (r rewriter) list(list *parse.ListNode) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		switch node := node.(type) {
		case *parse.TextNode:
			// Its trim markers and comments are gone, which have kept this brace apart from the next.
			if strings.HasSuffix(string(node.Text), "{") {
				node.Text = append(node.Text, ` {{- ""}}`...)
			}
		case *parse.ActionNode:
			r.pipeline(node.Pipe)
		case *parse.TemplateNode:
			r.pipeline(node.Pipe)
		case *parse.IfNode:
			r.branch(&node.BranchNode, "Condition")
		case *parse.WithNode:
			r.branch(&node.BranchNode, "Condition")
		case *parse.RangeNode:
			r.branch(&node.BranchNode, "Range")
		}
	}
}

func (r rewriter) branch(node *parse.BranchNode, method string) {
	r.pipeline(node.Pipe)
	node.Pipe.Cmds = append(node.Pipe.Cmds, r.report("%s", method))
	r.list(node.List)
	r.list(node.ElseList)
}

func (r rewriter) pipeline(pipe *parse.PipeNode) {
	if pipe == nil {
		return
	}
	var commands []*parse.CommandNode
	for i, command := range pipe.Cmds {
		var reads []*parse.CommandNode
		for _, operand := range command.Args {
			r.operand(operand)
			if method := capabilityRead(fieldsOf(operand)); method != "" {
				reads = append(reads, r.report("%s", method))
			}
		}
		commands = slices.Concat(commands, r.call(command, i > 0), reads)
	}
	pipe.Cmds = commands
}

func (r rewriter) operand(node parse.Node) {
	switch node := node.(type) {
	case *parse.PipeNode:
		r.pipeline(node)
	case *parse.ChainNode:
		r.operand(node.Node)
	}
}

// call returns a command with those that report its arguments and its result.
func (r rewriter) call(command *parse.CommandNode, isPiped bool) []*parse.CommandNode {
	commands := []*parse.CommandNode{command}
	arguments := command.Args[1:]
	function := calledFunction(command)
	if function == "" || len(arguments) == 0 && !isPiped {
		return commands
	}
	if function == "and" || function == "or" {
		// These test each argument but the last, which they only return.
		for i, argument := range arguments {
			if isPiped || i < len(arguments)-1 {
				arguments[i] = r.through("Operand", argument)
			}
		}
		return commands
	}
	var layout []byte
	for i, argument := range arguments {
		switch argument.(type) {
		case *parse.NumberNode, *parse.BoolNode, *parse.NilNode:
			layout = append(layout, constant)
		default:
			layout = append(layout, reported)
			arguments[i] = r.through("Argument", argument)
		}
	}
	if isPiped {
		layout = append(layout, piped)
		commands = slices.Insert(commands, 0, r.report("Piped"))
	}
	return append(commands, r.report("Result %q %q", function, layout))
}

// calledFunction returns the name of the function or the method that a command calls, as the chart has written it.
// It returns "" for the calls that the splicing has added and that only pass a value on.
func calledFunction(command *parse.CommandNode) string {
	function := splice.CalledFunction(command)
	if function == "lookup" {
		// The chart's own lookups have become methods of a site.
		return ""
	}
	if function != "" {
		return function
	}
	fields := fieldsOf(command.Args[0])
	if len(fields) == 0 {
		return ""
	}
	name := fields[len(fields)-1]
	if len(fields) != 2 || fields[0] != "site" {
		return name
	}
	if strings.HasPrefix(name, "Spliced") && name != "SplicedRange" && name != "SplicedFormat" {
		return ""
	}
	return splice.FunctionName(name)
}

// fieldsOf returns the names in an operand such as .Values.a, $.Values.a or (…).a.
func fieldsOf(operand parse.Node) []string {
	switch operand := operand.(type) {
	case *parse.FieldNode:
		return operand.Ident
	case *parse.VariableNode:
		return operand.Ident[1:]
	case *parse.ChainNode:
		return operand.Field
	}
	return nil
}

// capabilityRead returns the method of the Tracer that notes what some fields read of the cluster, or "".
func capabilityRead(fields []string) string {
	if len(fields) == 0 {
		return ""
	}
	last := fields[len(fields)-1]
	switch {
	case last == "APIVersions":
		return "ReadsAPIs"
	case last == "Capabilities" || slices.Contains(fields, "KubeVersion"):
		return "ReadsVersion"
	}
	return ""
}
