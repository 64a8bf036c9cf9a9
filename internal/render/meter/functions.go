package meter

import (
	"fmt"
	"math"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/Masterminds/sprig/v3"
)

var sprigFunctions = sync.OnceValue(sprig.GenericFuncMap)

func sprigFunction[F any](name string) F { return sprigFunctions()[name].(F) }

// within makes a value if its size allows.
func within[T any](m *Meter, size float64, create func() T) (none T, _ error) {
	if err := Charge(m, size); err != nil {
		return none, err
	}
	return create(), nil
}

func product(a, b int) float64 { return float64(a) * float64(b) }

func (m *Meter) Repeat(count int, text string) (string, error) {
	return within(m, product(count, len(text)), func() string { return strings.Repeat(text, count) })
}

func (m *Meter) Indent(spaces int, text string) (string, error) {
	return within(m, float64(len(text))+product(spaces, 1+strings.Count(text, "\n")), func() string {
		return sprigFunction[func(int, string) string]("indent")(spaces, text)
	})
}

func (m *Meter) Nindent(spaces int, text string) (string, error) {
	indented, err := m.Indent(spaces, text)
	return "\n" + indented, err
}

func (m *Meter) Replace(old, replacement, text string) (string, error) {
	return within(m, float64(len(text))+product(strings.Count(text, old), len(replacement)), func() string {
		return strings.ReplaceAll(text, old, replacement)
	})
}

func (m *Meter) WrapWith(length int, separator, text string) (string, error) {
	return within(m, float64(len(text))+product(1+2*len(text)/max(length, 1), len(separator)), func() string {
		return sprigFunction[func(int, string, string) string]("wrapWith")(length, separator, text)
	})
}

func (m *Meter) Join(separator string, list any) (string, error) {
	size, err := m.sizeOf(list)
	if err != nil {
		return "", err
	}
	if items := reflect.ValueOf(list); items.Kind() == reflect.Slice {
		size += product(items.Len(), len(separator))
	}
	return within(m, size, func() string { return sprigFunction[func(string, any) string]("join")(separator, list) })
}

func (m *Meter) Until(count int) ([]int, error) {
	return within(m, math.Abs(float64(count))*itemCost, func() []int {
		return sprigFunction[func(int) []int]("until")(count)
	})
}

func (m *Meter) UntilStep(start, stop, step int) ([]int, error) {
	return within(m, countSize(start, stop, step), func() []int {
		return sprigFunction[func(int, int, int) []int]("untilStep")(start, stop, step)
	})
}

func (m *Meter) Seq(bounds ...int) (string, error) {
	var size float64
	switch len(bounds) {
	case 1:
		size = max(countSize(1, bounds[0], 1), countSize(1, bounds[0], -1))
	case 2:
		size = max(countSize(bounds[0], bounds[1], 1), countSize(bounds[0], bounds[1], -1))
	case 3:
		size = countSize(bounds[0], bounds[2], bounds[1])
	}
	return within(m, size, func() string { return sprigFunction[func(...int) string]("seq")(bounds...) })
}

// countSize is endless where Sprig's counter could wrap around.
func countSize(start, stop, step int) float64 {
	switch {
	case step == 0:
		return 0
	case math.Abs(float64(stop))+math.Abs(float64(step)) > math.MaxInt/2:
		return math.Inf(1)
	}
	return (float64(stop) - float64(start)) / float64(step) * itemCost
}

var widthOrIndex = regexp.MustCompile(`%[-+# ]*[\d.*\[][-+# \d.*\[\]]*`)

// Printf allows for widths, which pad each element of a list, and for indexes, which repeat an argument.
func (m *Meter) Printf(format string, arguments ...any) (string, error) {
	size, err := m.sizeOf(arguments)
	if err != nil {
		return "", err
	}
	total := size + float64(len(format))
	for _, verb := range widthOrIndex.FindAllString(format, -1) {
		if strings.Contains(verb, "[") {
			total += size
		}
		total += widthIn(verb, arguments) * elementsIn(arguments, size)
	}
	return within(m, total, func() string { return fmt.Sprintf(format, arguments...) })
}

func widthIn(verb string, arguments []any) (width float64) {
	// fmt refuses a larger width.
	const widest = 1e7
	for digits := range strings.FieldsFuncSeq(verb, func(r rune) bool { return r < '0' || r > '9' }) {
		number, _ := strconv.ParseFloat(digits, 64)
		width = max(width, number)
	}
	for _, argument := range arguments {
		if number := reflect.ValueOf(argument); strings.Contains(verb, "*") && number.CanInt() {
			width = max(width, math.Abs(float64(number.Int())))
		}
	}
	return min(width, widest)
}

func elementsIn(arguments []any, size float64) float64 {
	for _, argument := range arguments {
		switch reflect.ValueOf(argument).Kind() {
		case reflect.Slice, reflect.Map, reflect.Struct, reflect.Pointer:
			return size / itemCost
		}
	}
	return 1
}

func (m *Meter) RegexReplaceAll(pattern, text, replacement string) (string, error) {
	return m.replaceMatches(regexp.MustCompile(pattern), text, replacement, false)
}

func (m *Meter) RegexReplaceAllLiteral(pattern, text, replacement string) (string, error) {
	return m.replaceMatches(regexp.MustCompile(pattern), text, replacement, true)
}

func (m *Meter) MustRegexReplaceAll(pattern, text, replacement string) (string, error) {
	compiled, err := regexp.Compile(pattern)
	if err != nil {
		return "", err
	}
	return m.replaceMatches(compiled, text, replacement, false)
}

func (m *Meter) MustRegexReplaceAllLiteral(pattern, text, replacement string) (string, error) {
	compiled, err := regexp.Compile(pattern)
	if err != nil {
		return "", err
	}
	return m.replaceMatches(compiled, text, replacement, true)
}

func (m *Meter) replaceMatches(pattern *regexp.Regexp, text, replacement string, isLiteral bool) (string, error) {
	size := float64(len(text))
	groups := strings.Count(replacement, "$")
	pattern.ReplaceAllStringFunc(text, func(match string) string {
		size += float64(len(replacement))
		if !isLiteral {
			size += product(groups, len(match))
		}
		return ""
	})
	return within(m, size, func() string {
		if isLiteral {
			return pattern.ReplaceAllLiteralString(text, replacement)
		}
		return pattern.ReplaceAllString(text, replacement)
	})
}
