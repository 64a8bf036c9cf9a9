package object

import "testing"

func TestCanonicalAndPrintable(t *testing.T) {
	for name, c := range map[string]struct{ value, canonical, printable string }{
		"ASCII":                  {"<a~>", `["<a~>"]`, `["<a~>"]`},
		"DEL":                    {"a\x7f", `["a\u007f"]`, `["a\u007f"]`},
		"a line break of YAML":   {"\u00e9\u0085", "[\"\u00e9\\u0085\"]", "[\"\u00e9\\u0085\"]"},
		"a byte order mark":      {"a\ufeff", `["a\ufeff"]`, `["a\ufeff"]`},
		"not normalised":         {"e\u0301", "[\"e\u0301\"]", `["e\u0301"]`},
		"a control in one line":  {"\x1b", `["\u001b"]`, `["\u001b"]`},
		"a control in two lines": {"\x1b\n", `["\u001b\n"]`, ` ["\u001b\n"]`},
		"Windows line ends":      {"a\r\n", `["a\r\n"]`, `["a\r\n"]`},
		"JSON in a string":       {`{"a":"b"}`, `["{\"a\":\"b\"}"]`, `["{\"a\":\"b\"}"]`},
		"a control in that JSON": {`["\u001b\u000a"]`, `["[\"\\u001b\\u000a\"]"]`, ` ["[\"\\u001b\\u000a\"]"]`},
	} {
		value := []any{c.value}
		if got := Canonical(value); got != c.canonical {
			t.Errorf("%s: the canonical form is %q, want %q", name, got, c.canonical)
		}
		if got := Printable(value); got != c.printable {
			t.Errorf("%s: the printable form is %q, want %q", name, got, c.printable)
		}
	}
}
