package ignore

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/itchyny/gojq"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/field"
)

// An expression comes from a repository, and jq can loop for ever.
const expressionTimeLimit = 5 * time.Second

// locate returns the paths of the values in obj that pointers and expressions select.
func (r Rules) locate(obj map[string]any) ([]field.Path, error) {
	var routes [][]string
	for _, rule := range r {
		for _, pointer := range rule.JSONPointers {
			routes = append(routes, pointerRoute(pointer))
		}
		for _, expression := range rule.JQPathExpressions {
			found, err := expressionRoutes(expression, obj)
			if err != nil {
				return nil, err
			}
			routes = append(routes, found...)
		}
	}
	var paths []field.Path
	for _, route := range routes {
		path, found := follow(obj, route)
		if found && len(path) > 0 && !containsPath(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths, nil
}

func containsPath(paths []field.Path, path field.Path) bool {
	return slices.ContainsFunc(paths, func(other field.Path) bool { return slices.Equal(other, path) })
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

func pointerRoute(pointer string) []string {
	route := strings.Split(pointer, "/")[1:]
	for i, token := range route {
		route[i] = pointerEscapes.Replace(token)
	}
	return route
}

func compile(expression string) (*gojq.Code, error) {
	invalid := func(err error) error { return fmt.Errorf("the jq path expression %q is invalid: %w", expression, err) }
	// The expression is parsed alone first, so that one with a stray parenthesis is refused.
	if _, err := gojq.Parse(expression); err != nil {
		return nil, invalid(err)
	}
	// The line break ends a comment at the end of the expression.
	query, err := gojq.Parse("path(" + expression + "\n)")
	if err != nil {
		return nil, invalid(err)
	}
	code, err := gojq.Compile(query)
	if err != nil {
		return nil, invalid(err)
	}
	return code, nil
}

func expressionRoutes(expression string, obj map[string]any) ([][]string, error) {
	code, err := compile(expression)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), expressionTimeLimit)
	defer cancel()
	var routes [][]string
	for results := code.RunWithContext(ctx, forJQ(obj)); ; {
		result, more := results.Next()
		err, failed := result.(error)
		if errors.Is(err, context.DeadlineExceeded) {
			return nil, fmt.Errorf("the jq path expression %q ran for more than %s", expression, expressionTimeLimit)
		}
		if failed || !more {
			// As in Argo CD, an object that lacks the expression's shape is a miss.
			return routes, nil
		}
		tokens, _ := result.([]any)
		route := make([]string, len(tokens))
		for i, token := range tokens {
			route[i] = fmt.Sprint(token)
		}
		routes = append(routes, route)
	}
}

// forJQ copies value with the integer types that gojq knows.
func forJQ(value any) any {
	switch value := value.(type) {
	case int64:
		if int64(int(value)) == value {
			return int(value)
		}
		return big.NewInt(value)
	case []any:
		list := make([]any, len(value))
		for i, item := range value {
			list[i] = forJQ(item)
		}
		return list
	case map[string]any:
		fields := make(map[string]any, len(value))
		for name, item := range value {
			fields[name] = forJQ(item)
		}
		return fields
	}
	return value
}

// follow turns a route of names and positions into a path. An item with a name of
// its own is addressed by name, since its position may differ in the other object.
func follow(value any, route []string) (field.Path, bool) {
	var path field.Path
	for _, token := range route {
		step := field.Name(token)
		if list, isList := value.([]any); isList {
			index, err := strconv.Atoi(token)
			if index < 0 {
				index += len(list)
			}
			if err != nil || index < 0 || index >= len(list) {
				return nil, false
			}
			step = itemStep(list, index)
		}
		var found bool
		if value, found = step.In(value); !found {
			return nil, false
		}
		path = append(path, step)
	}
	return path, true
}

func itemStep(list []any, index int) field.Step {
	name, _ := field.Name("name").In(list[index])
	if text, _ := name.(string); text != "" {
		step := field.Keyed(map[string]any{"name": text})
		if step.Position(list) == index && step.Position(list[index+1:]) < 0 {
			return step
		}
	}
	return field.Index(index)
}
