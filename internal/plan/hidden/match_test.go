package hidden

import (
	"encoding/base64"
	"fmt"
	"testing"
)

func TestWhatIsInheritedFromALiveObject(t *testing.T) {
	encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	variable := func(name, value string) any { return map[string]any{"name": name, "value": value} }
	for _, test := range []struct {
		rendered, live any
		want           string
	}{
		{"FRESH", "of any length", "map[a:of any length]"},
		{encode("FRESH"), encode("old"), "map[a:old]"},
		{encode(encode("FRESH")), encode(encode("old")), "map[a:old]"},
		{"db://FRESH@host", "db://p@ss@host", "map[a:p@ss]"},
		{"db://FRESH@host", "db://old@elsewhere", "map[]"},
		{"db://FRESH", "pg://old", "map[]"},
		{"OTHERFRESH", "12345678", "map[a:678 b:12345]"},
		{"OTHER:FRESH", "123:45678", "map[]"},
		{"OTHER:FRESH", "1", "map[]"},
		{"x=FRESH", "x=", "map[]"},
		{encode("FRESH"), encode("\xff\xfe"), "map[]"},
		{"FRESH", nil, "map[]"},
		{"port=1\npassword=FRESH\n", "port=2\nuser=a\npassword=old\n", "map[a:old]"},
		{"password=FRESH", "password=old\nport=2", "map[a:old]"},
		{"port=1\npassword=FRESH\n", "password=one\npassword=two\n", "map[]"},
		{"constant", "old", "map[]"},
		{[]any{variable("A", "FRESH")}, []any{variable("B", "wrong"), variable("A", "old")}, "map[a:old]"},
		{[]any{"--user", "FRESH"}, []any{"--user"}, "map[]"},
	} {
		rendered := textsOf(map[string]any{"field": test.rendered})
		live := textsOf(map[string]any{"field": test.live})
		calls := map[string]string{"FRESH": "a", "OTHER": "b"}
		inherited := map[string]string{}
		for path, text := range rendered {
			for fresh, found := range counterparts(text, live[path], []string{"FRESH", "OTHER"}) {
				inherited[calls[fresh]] = found
			}
		}
		if got := fmt.Sprint(inherited); got != test.want {
			t.Errorf("%v over %v: got %s, want %s", test.rendered, test.live, got, test.want)
		}
	}
}
