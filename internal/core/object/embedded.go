package object

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/credential"
)

// holdsManifests reports whether a field of this name has manifests, or a patch, as text.
func holdsManifests(name string) bool { return name == "patch" || name == "resourcesTemplate" }

// mayTargetSecret reports whether the target of a patch, which may be nil, can select a Secret.
func mayTargetSecret(target map[string]any) bool {
	kind := String(target, "kind")
	// Kustomize takes the kind for a pattern.
	matches, _ := regexp.MatchString("^(?:"+kind+")$", Secret.Kind)
	return target != nil && (kind == "" || matches)
}

// isSecretPointer reports whether the path of an operation in a JSON patch leads to a Secret's values.
func isSecretPointer(pointer string, patchesSecret bool) bool {
	pointer += "/"
	return secretPointer.MatchString(pointer) || patchesSecret && strings.HasPrefix(pointer, "/data/")
}

// secretPointer matches the paths to a Secret's values in any target. A resource of a ResourceSet may be a Secret.
var secretPointer = regexp.MustCompile(`/stringData/|^/spec/resources/\d+/data/`)

var (
	documentStart = regexp.MustCompile(`(?m)^---(\s|$)`)
	// Where a document is no YAML, these tell whether it may have a Secret's values, and from where on.
	mentionsSecret  = regexp.MustCompile(`\b(Secret|stringData)\b`)
	mentionsPointer = regexp.MustCompile(`/(data|stringData)\b`)
	firstData       = regexp.MustCompile(`(?s)\b(?:data|stringData)["']?\s*:\s*(\S.*\S|\S)`)
	firstOperand    = regexp.MustCompile(`(?s)\b(?:data|stringData|value)["']?\s*:\s*(\S.*\S|\S)`)
)

// findEmbedded returns the values of Secrets in the text of a template or a patch.
func findEmbedded(text string, patchesSecret bool) (spans []credential.Span) {
	if !strings.Contains(text, "data") && !strings.Contains(text, "stringData") {
		return nil
	}
	plain := asPlainYAML(text)
	start := 0
	for _, separator := range append(documentStart.FindAllStringIndex(plain, -1), []int{len(plain)}) {
		for _, span := range findInDocument(plain[start:separator[0]], patchesSecret) {
			spans = append(spans, credential.Span{Start: start + span.Start, End: start + span.End})
		}
		start = separator[0]
	}
	if slices.ContainsFunc(spans, func(span credential.Span) bool { return readsBinding.MatchString(span.Of(text)) }) {
		spans = append(spans, boundLiterals(text)...)
	}
	return spans
}

var (
	// binding matches an action of a ResourceSet's template that sets a variable or the dot, and readsBinding one that
	// reads either.
	binding      = regexp.MustCompile(`<<-?\s*(?:(?:else\s+)?(?:range|with)\b|\$\w+\s*:?=).*?>>`)
	readsBinding = regexp.MustCompile(`<<(?:.*?\$\w|(?:.*?[\s(-])?\.)`)
	// literal matches a string, and a number that is too long to be a count.
	literal = regexp.MustCompile(`"(?:[^"\\]|\\.)+"|` + "`[^`]+`" + `|\b\d{4,}\b`)
)

// boundLiterals returns the literals that a template binds, without their quotes. Any of them may reach a Secret.
func boundLiterals(text string) (spans []credential.Span) {
	for _, action := range binding.FindAllStringIndex(text, -1) {
		for _, match := range literal.FindAllStringIndex(text[action[0]:action[1]], -1) {
			span := credential.Span{Start: action[0] + match[0], End: action[0] + match[1]}
			if first := text[span.Start]; first == '"' || first == '`' {
				span = credential.Span{Start: span.Start + 1, End: span.End - 1}
			}
			spans = append(spans, span)
		}
	}
	return spans
}

var (
	// controlLine matches a line of a ResourceSet's template that prints nothing. Any other action may print a value.
	controlLine = regexp.MustCompile(`(?m)^[ \t]*(<<-?\s*(if|else|end|range|with|\$\w+ :?=|/\*).*>>)[ \t]*$`)
	// notYAML matches an action, a variable and a mask, which may have YAML's punctuation, and text beyond ASCII.
	notYAML = regexp.MustCompile(`<<.*?>>|\$\{[^{}\n]*\}|\(sensitive[^()\n]*\)|[^\x00-\x7f]+`)
)

// asPlainYAML returns a text of the same length that a parser can read, and in which a column is a byte.
func asPlainYAML(text string) string {
	fill := func(filler string) func(string) string {
		return func(match string) string { return strings.Repeat(filler, len(match)) }
	}
	text = strings.ReplaceAll(text, "\r", "\n")
	text = controlLine.ReplaceAllStringFunc(text, func(line string) string {
		// Between two actions a line may have a value.
		if strings.TrimSpace(notYAML.ReplaceAllString(line, "")) != "" {
			return line
		}
		return fill(" ")(line)
	})
	return notYAML.ReplaceAllStringFunc(text, fill("x"))
}

func findInDocument(text string, patchesSecret bool) []credential.Span {
	var root yaml.Node
	if err := yaml.Unmarshal([]byte(text), &root); err != nil {
		first := firstData
		if patchesSecret || mentionsPointer.MatchString(text) {
			first = firstOperand
		}
		match := first.FindStringSubmatchIndex(text)
		mayBeSecret := patchesSecret || mentionsSecret.MatchString(text)
		if match == nil || !mayBeSecret {
			return nil
		}
		return []credential.Span{{Start: match[2], End: match[3]}}
	}
	document := embeddedDocument{text: text, lines: []int{0}, secrets: map[*yaml.Node]bool{}}
	for line := range strings.Lines(text) {
		document.lines = append(document.lines, document.lines[len(document.lines)-1]+len(line))
	}
	document.visit(&root, patchesSecret)
	return document.spans()
}

// embeddedDocument is one parsed document of a template or a patch.
type embeddedDocument struct {
	text string
	// lines holds the offset of each line.
	lines []int
	// written are the nodes that are not empty, in the order of the text.
	written []*yaml.Node
	secrets map[*yaml.Node]bool
}

// visit notes a node and those below it. patchesSecret is for the top of a patch that may reach a Secret.
func (d *embeddedDocument) visit(node *yaml.Node, patchesSecret bool) {
	isMap := node.Kind == yaml.MappingNode
	if node.Value != "" || len(node.Content) > 0 {
		d.written = append(d.written, node)
	}
	if isMap {
		d.markFields(node, patchesSecret)
	}
	for _, child := range node.Content {
		d.visit(child, patchesSecret && !isMap)
	}
}

// markFields marks those values of a map that are a Secret's.
func (d *embeddedDocument) markFields(node *yaml.Node, patchesSecret bool) {
	// A template may repeat a key in the branches of a condition.
	scalars := func(node *yaml.Node, key string) (values []string) {
		for pair := range slices.Chunk(node.Content, 2) {
			if node.Kind == yaml.MappingNode && pair[0].Value == key {
				values = append(values, pair[1].Value)
			}
		}
		return values
	}
	kinds, pointer := scalars(node, "kind"), strings.Join(scalars(node, "path"), "")
	isSecret := slices.Contains(kinds, Secret.Kind) || patchesSecret && !slices.Contains(kinds, "ConfigMap")
	var target map[string]any
	for pair := range slices.Chunk(node.Content, 2) {
		if pair[0].Value == "target" {
			target = map[string]any{"kind": strings.Join(scalars(pair[1], "kind"), "|")}
		}
	}
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := pair[0].Value, pair[1]
		isOperand := key == "value" && pointer != ""
		switch {
		case key == "stringData", key == "data" && isSecret, isOperand && isSecretPointer(pointer, patchesSecret):
			d.mark(value)
		case holdsManifests(key), isOperand && holdsManifests(path.Base(pointer)):
			// A text within a text is masked whole, since its quoting has moved its values.
			if len(findEmbedded(value.Value, isOperand || mayTargetSecret(target))) > 0 {
				d.mark(value)
			}
		}
	}
}

// mark notes a value as secret, with all values below it.
func (d *embeddedDocument) mark(node *yaml.Node) {
	if node == nil || d.secrets[node] {
		return
	}
	d.secrets[node] = true
	d.mark(node.Alias)
	for i, child := range node.Content {
		isKey := node.Kind == yaml.MappingNode && i%2 == 0
		if !isKey {
			d.mark(child)
		}
	}
}

var quotedScalar = regexp.MustCompile(`(?s)^(?:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*')`)

// spans returns where the secret scalars are, without their quotes.
func (d *embeddedDocument) spans() (spans []credential.Span) {
	offset := func(node *yaml.Node) int { return d.lines[node.Line-1] + node.Column - 1 }
	for i, node := range d.written {
		if node.Kind != yaml.ScalarNode || !d.secrets[node] || node.Tag == "!!null" {
			continue
		}
		start, end := offset(node), len(d.text)
		if i+1 < len(d.written) {
			end = max(start, offset(d.written[i+1]))
		}
		// The parser gives no end, so any other form of scalar takes all up to the next node.
		rest := strings.TrimRight(d.text[start:end], " \n-")
		span := credential.Span{Start: start, End: start + len(rest)}
		if quoted := quotedScalar.FindString(rest); quoted != "" {
			span = credential.Span{Start: start + 1, End: start + len(quoted) - 1}
		} else if node.Style == 0 && strings.HasPrefix(d.text[start:], node.Value) {
			span.End = start + len(node.Value)
		}
		spans = append(spans, span)
	}
	return spans
}
