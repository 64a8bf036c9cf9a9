package substitute

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/fluxcd/pkg/envsubst"
	"github.com/fluxcd/pkg/envsubst/parse"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// expand returns the text of a node with its variables replaced.
func (s *substitution) expand(node parse.Node) (string, error) {
	var text strings.Builder
	err := s.write(&text, node)
	return text.String(), err
}

func (s *substitution) write(text *strings.Builder, node parse.Node) error {
	switch node := node.(type) {
	case *parse.TextNode:
		text.WriteString(node.Value)
	case *parse.ListNode:
		for _, item := range node.Nodes {
			if err := s.write(text, item); err != nil {
				return err
			}
		}
	case *parse.FuncNode:
		value, err := s.variable(node)
		text.WriteString(value)
		return err
	}
	return nil
}

var defaultOperators = []string{"-", "+", "=", "?", ":-", ":+", ":=", ":?"}

func hasDefault(node *parse.FuncNode) bool { return slices.Contains(defaultOperators, node.Name) }

// valueOf returns a placeholder for a variable that has neither a value nor a default.
func (s *substitution) valueOf(node *parse.FuncNode) (value string, isUnset bool) {
	value, isSet := s.Values[node.Param]
	if isSet || hasDefault(node) {
		return value, false
	}
	return object.Derive(object.NotKnown, node.Param), true
}

var placeholder = regexp.MustCompile(`\((sensitive|generated|not-known)\)(-\w{8})?`)

// variable returns what one ${...} gives.
func (s *substitution) variable(node *parse.FuncNode) (string, error) {
	value, _ := s.valueOf(node)
	switch {
	case strings.Contains(value, object.NotKnown):
		s.unknown[node.Param] = true
	case len(s.Overriding) > 0 && !s.Final[node.Param]:
		s.assumed[node.Param] = true
	}
	if node.Name == "" {
		return value, nil
	}
	operands := []string{value}
	for _, argument := range node.Args {
		text, err := s.expand(argument)
		if err != nil {
			return "", err
		}
		operands = append(operands, text)
	}
	if hasDefault(node) {
		return cmp.Or(value, strings.Join(operands[1:], "")), nil
	}
	// A placeholder that is cut or put in upper case would pass for a real value. So the result is a placeholder too,
	// whose tag changes with the operator and with each operand.
	if first := placeholder.FindString(strings.Join(operands, " ")); first != "" {
		return object.Derive(first, append(operands, node.Name)...), nil
	}
	return operate(node.Name, operands)
}

// operate has Flux's library apply an operator. The first operand is the variable's value.
func operate(operator string, operands []string) (string, error) {
	var arguments []string
	for i := 1; i < len(operands); i++ {
		arguments = append(arguments, "${"+strconv.Itoa(i)+"}")
	}
	expression := "0" + operator + strings.Join(arguments, operator[:1])
	switch {
	case operator == "#" && len(arguments) == 0:
		expression = "#0"
	case operator[0] == '/' && len(arguments) == 1:
		expression += "/"
	}
	return envsubst.Eval("${"+expression+"}", func(position string) (string, bool) {
		i, err := strconv.Atoi(position)
		return operands[i], err == nil
	})
}
