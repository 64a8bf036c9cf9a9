package limit

import (
	"bytes"
	"errors"
	"iter"

	"go.yaml.in/yaml/v3"
)

// ErrAnchorLoop is invalid YAML, which not every parser survives.
var ErrAnchorLoop = errors.New("an anchor contains itself")

// CheckYAML must be called before text goes to any YAML parser. The parsers' own guards count the
// nodes that aliases add but not the bytes, and Kustomize's parser has none. Bad syntax passes,
// for the parser to report.
func CheckYAML(text []byte) error {
	if len(text) > DocumentSize {
		return Exceeded("a YAML document has more than %s", MiB(DocumentSize))
	}
	if !mayHaveAliases(text) {
		return nil
	}
	e := expansion{anchors: map[*yaml.Node]*extent{}}
	for documents := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		if documents.Decode(&document) != nil {
			return nil
		}
		if _, err := e.measure(&document); err != nil {
			return err
		}
	}
}

// mayHaveAliases spares nearly all documents a second parse.
func mayHaveAliases(text []byte) bool {
	// The parsers also read UTF-16.
	if bytes.IndexByte(text, 0) >= 0 {
		return true
	}
	anchors := map[string]bool{}
	for name := range namesAfter('&', text) {
		anchors[string(name)] = true
	}
	if len(anchors) == 0 {
		return false
	}
	for name := range namesAfter('*', text) {
		if anchors[string(name)] {
			return true
		}
	}
	return false
}

func namesAfter(sign byte, text []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for at := bytes.IndexByte(text, sign); at >= 0; at = bytes.IndexByte(text, sign) {
			text = text[at+1:]
			end := 0
			for end < len(text) && isInName(text[end]) {
				end++
			}
			if end > 0 && !yield(text[:end]) {
				return
			}
		}
	}
}

// isInName reports whether the parser takes c for part of an anchor's name.
func isInName(c byte) bool {
	switch {
	case 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z':
		return true
	case '0' <= c && c <= '9':
		return true
	}
	return c == '_' || c == '-'
}

// extent is that of a node with its aliases written out.
type extent struct{ size, depth int }

type expansion struct {
	// anchors holds the anchored nodes that have been measured to their end.
	anchors map[*yaml.Node]*extent
	growth  int
}

func (e *expansion) measure(node *yaml.Node) (extent, error) {
	if node.Kind == yaml.AliasNode {
		anchor := e.anchors[node.Alias]
		if anchor == nil {
			return extent{}, ErrAnchorLoop
		}
		e.growth += anchor.size
		if e.growth > AliasGrowth {
			return extent{}, Exceeded("YAML aliases add more than %s", MiB(AliasGrowth))
		}
		return *anchor, nil
	}
	whole := extent{size: scalarCost + len(node.Value)}
	for _, child := range node.Content {
		part, err := e.measure(child)
		if err != nil {
			return extent{}, err
		}
		whole = extent{whole.size + part.size, max(whole.depth, part.depth+1)}
	}
	if whole.depth > Nesting {
		return extent{}, tooDeep()
	}
	if node.Anchor != "" {
		e.anchors[node] = &whole
	}
	return whole, nil
}
