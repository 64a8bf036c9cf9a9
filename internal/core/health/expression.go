package health

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/ext"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
)

// costLimit is what Kubernetes allows one of its own expressions: about a tenth of a second.
const costLimit = 1_000_000

// The libraries are those of Flux's healthCheckExprs, so that its expressions carry over.
var environment = sync.OnceValues(func() (*cel.Env, error) {
	return cel.NewEnv(cel.OptionalTypes(), cel.CrossTypeNumericComparisons(true),
		ext.Strings(), ext.Sets(), ext.Encoders())
})

// CEL keeps these names for its types. A field of such a name is reached through self.
var typeNames = []string{
	"bool", "bytes", "double", "int", "list", "map", "null_type", "optional_type", "string", "type", "uint",
}

// ValidateExpression returns why text is not a CEL expression that can give a bool.
func ValidateExpression(text string) error {
	_, err := compileExpression(text)
	return err
}

func compileExpression(text string) (cel.Program, error) {
	if strings.TrimSpace(text) == "" {
		return nil, errors.New("the expression is empty")
	}
	env, err := environment()
	if err != nil {
		return nil, err
	}
	parsed, issues := env.Parse(text)
	if issues.Err() != nil {
		return nil, issues.Err()
	}
	if env, err = env.Extend(variablesOf(parsed)...); err != nil {
		return nil, err
	}
	checked, issues := env.Check(parsed)
	if issues.Err() != nil {
		return nil, issues.Err()
	}
	if output := checked.OutputType(); !output.IsAssignableType(cel.BoolType) {
		return nil, fmt.Errorf("the expression gives %s, not true or false", output)
	}
	return env.Program(checked, cel.CostLimit(costLimit))
}

// variablesOf declares each name in an expression, since a kind may have any top-level field.
func variablesOf(parsed *cel.Ast) []cel.EnvOption {
	var variables []cel.EnvOption
	for _, name := range ast.MatchDescendants(ast.NavigateAST(parsed.NativeRep()), ast.KindMatcher(ast.IdentKind)) {
		if !slices.Contains(typeNames, name.AsIdent()) {
			variables = append(variables, cel.Variable(name.AsIdent(), cel.DynType))
		}
	}
	return variables
}

func evaluate(program cel.Program, live *unstructured.Unstructured) (bool, error) {
	variables := maps.Clone(live.Object)
	maps.DeleteFunc(variables, func(name string, _ any) bool { return slices.Contains(typeNames, name) })
	variables["self"] = live.Object
	value, _, err := program.Eval(variables)
	if err != nil {
		// An error may quote a value.
		return false, errors.New(object.Redact(err.Error(), live))
	}
	answer, isBool := value.Value().(bool)
	if !isBool {
		return false, fmt.Errorf("it gives %s, not true or false", value.Type().TypeName())
	}
	return answer, nil
}
