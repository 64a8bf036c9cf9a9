package meter

import (
	"strconv"
	"strings"
	"text/template/parse"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/render/splice"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/limit"
)

const (
	// wordCost is what a word of code counts for, each time that it may run.
	wordCost = 8
	// A branch of this size is counted only when it is taken.
	largeBranch = 1024
)

// CheckText comes before the parser, which recurses without a bound.
func CheckText(text string) error {
	if strings.Count(text, "{{") > limit.TemplateActions {
		return limit.Exceeded("a template has more than %d actions", limit.TemplateActions)
	}
	return nil
}

// Edits returns the insertions that make the templates of a text report to a Meter.
// handle is the template code that yields the Meter. The insertions go before any other
// edits at their positions, and add no line break and no output.
func Edits(text string, trees map[string]*parse.Tree, handle string) ([]splice.Edit, error) {
	e := editor{text: text, handle: handle}
	for _, tree := range trees {
		// An empty definition yields to any other of its name, so it must stay empty.
		if !parse.IsEmptyTree(tree.Root) {
			e.step(tree.Root, e.list(tree.Root, 0))
		}
	}
	if e.isTooDeep {
		return nil, limit.Exceeded("a template nests more than %d levels deep", limit.Nesting)
	}
	return e.edits, nil
}

type editor struct {
	text, handle string
	edits        []splice.Edit
	isTooDeep    bool
}

func (e *editor) insert(at int, text string) {
	e.edits = append(e.edits, splice.Edit{Start: at, End: at, Text: text})
}

// step inserts a call of SplicedStep at the start of a list. The call trims to its left: any
// space there was trimmed by the list's first action, which the call now stands before.
func (e *editor) step(list *parse.ListNode, size int) {
	e.insert(int(list.Pos), "{{- "+e.handle+".SplicedStep "+strconv.Itoa(size)+"}}")
}

// list returns the size of the text and code that no step within it counts.
func (e *editor) list(list *parse.ListNode, depth int) (size int) {
	e.noteDepth(depth)
	if list == nil || e.isTooDeep {
		return 0
	}
	for _, node := range list.Nodes {
		switch node := node.(type) {
		case *parse.TextNode:
			size += len(node.Text)
		case *parse.ActionNode:
			size += e.pipeline(node.Pipe, depth)
			e.printed(node.Pipe)
		case *parse.IfNode:
			size += e.pipeline(node.Pipe, depth) + e.branch(node.List, depth) + e.branch(node.ElseList, depth)
		case *parse.WithNode:
			size += e.pipeline(node.Pipe, depth) + e.branch(node.List, depth) + e.branch(node.ElseList, depth)
		case *parse.RangeNode:
			size += e.pipeline(node.Pipe, depth) + e.branch(node.ElseList, depth)
			e.step(node.List, e.list(node.List, depth+1))
		case *parse.TemplateNode:
			size += e.pipeline(node.Pipe, depth)
		}
	}
	return size
}

func (e *editor) noteDepth(depth int) {
	if depth > limit.Nesting {
		e.isTooDeep = true
	}
}

func (e *editor) branch(list *parse.ListNode, depth int) int {
	size := e.list(list, depth+1)
	// The list of an "else if" starts within that action, where no other can stand.
	if size < largeBranch || e.isWithinAction(list) {
		return size
	}
	e.step(list, size)
	return 0
}

func (e *editor) isWithinAction(list *parse.ListNode) bool {
	_, isText := list.Nodes[0].(*parse.TextNode)
	return !isText && !strings.HasPrefix(e.text[list.Pos:], "{{")
}

func (e *editor) printed(pipe *parse.PipeNode) {
	last := pipe.Cmds[len(pipe.Cmds)-1]
	if len(pipe.Decl) == 0 && !isConstant(last.Args[0]) && !printsWhatIsCounted[splice.CalledFunction(last)] {
		e.guardResult(last)
	}
}

func (e *editor) guardResult(command *parse.CommandNode) {
	e.insert(splice.EndOfCode(e.text, int(command.Pos), "|"), " | "+e.handle+".SplicedWhole")
}

func (e *editor) pipeline(pipe *parse.PipeNode, depth int) (size int) {
	e.noteDepth(depth)
	if pipe == nil || e.isTooDeep {
		return 0
	}
	for i, command := range pipe.Cmds {
		size += e.command(command, i > 0, depth)
	}
	return size
}

// argumentGuard returns the guard that the arguments of a command need.
func argumentGuard(command *parse.CommandNode) guard {
	function := splice.CalledFunction(command)
	// eq and ne print their arguments in an error only if all are collections.
	isComparison := function == "eq" || function == "ne"
	withConstant := len(command.Args) <= 3 && isConstant(command.Args[len(command.Args)-1])
	if function == "" || (isComparison && withConstant) {
		return none
	}
	return guardOf(function)
}

// command guards the arguments of a command, and returns the size of its code.
func (e *editor) command(command *parse.CommandNode, isPiped bool, depth int) (size int) {
	g := argumentGuard(command)
	// dict prints its keys, and only stores its values. A piped argument comes last.
	isDict := splice.CalledFunction(command) == "dict"
	pipesDictValue := isDict && len(command.Args)%2 == 0
	if isPiped && g != none && !pipesDictValue {
		e.insert(int(command.Pos), e.handle+".Spliced"+string(g)+" | ")
	}

	// The parser's positions of chained fields are not their starts, so words are scanned for.
	start := int(command.Pos)
	readsFiles := false
	for i, word := range command.Args {
		end := splice.EndOfCode(e.text, start, "|"+splice.Spaces)
		own := g
		switch {
		case i == 0:
			own = none
			readsFiles = copiesFiles(e.text[start:end])
		case copiesFiles(e.text[start:end]):
			own = whole
		case isConstant(word) && g != document, isDict && i%2 == 0:
			own = none
		}
		_, isText := word.(*parse.StringNode)
		isGuarded := own != none && (isText || !isConstant(word))
		if isGuarded {
			e.insert(start, "("+e.handle+`.SplicedArgumentOf "`+string(own)+`" `)
		}
		size += e.word(word, depth)
		if isGuarded {
			e.insert(end, ").Value")
		}
		start = len(e.text) - len(strings.TrimLeft(e.text[end:], splice.Spaces))
	}
	if readsFiles {
		e.guardResult(command)
	}
	return size
}

func (e *editor) word(node parse.Node, depth int) int {
	switch node := node.(type) {
	case *parse.PipeNode:
		return e.pipeline(node, depth+1)
	case *parse.ChainNode:
		return e.word(node.Node, depth)
	case *parse.StringNode:
		return wordCost + len(node.Text)
	}
	return wordCost
}

func isConstant(node parse.Node) bool {
	switch node.(type) {
	case *parse.StringNode, *parse.NumberNode, *parse.BoolNode, *parse.NilNode:
		return true
	}
	return false
}
