package credential

import (
	"slices"
	"strings"
)

// isCredential reports whether a value is a credential as a whole, to judge by its name.
func isCredential(name, value string) bool {
	return isCredentialName(name) && !isSetting(value) && !isReference(value)
}

// clues has a part of every name of a credential. Few other names have one, so most are dismissed quickly.
var clues = []string{"pass", "pw", "secret", "token", "key", "credential", "authorization"}

var (
	// wordPattern takes apart dbPassword, DB_PASSWORD, DBPassword and db-password-2 alike, once camelHump is marked.
	wordPattern = lazy(`[a-z]+`)
	camelHump   = lazy(`([a-z0-9])([A-Z])`)

	passwordWord = lazy(`(password|passwd|passphrase)$`)
	lastWord     = lazy(
		`^(pass|pw|credentials?|authorization|passwords|tokens)$|` +
			`(pwd|bindpw|rootpw|requirepass|token|(api|access|secret|private)keys?)$`)

	// neutralWords may follow the word that counts, as in SECRET_KEY_BASE.
	neutralWords = strings.Fields("value string data base b hash plain prod production staging dev test")
	// keyKinds make a key a credential. Any other key, such as a topologyKey, is the name of something.
	keyKinds = strings.Fields(
		"api access secret private encryption signing license licence master auth client app account shared " +
			"session admin service routing integration hmac jwt")
	// objectKinds make a secret the name of a Secret.
	objectKinds = strings.Fields("existing pull tls ssl ca cert certs certificate from credentials config")
	// aspects follow "password" in the name of something that is about a password.
	aspects = strings.Fields(
		"file files path dir name key ref secret env var command cmd url uri length size min max policy encryption " +
			"encoding encoder algorithm method type mode format field attribute hint reset expiry expiration " +
			"timeout ttl enabled required auth authentication login regex pattern prompt provider source")
)

func wordsOf(name string) []string {
	return wordPattern().FindAllString(strings.ToLower(camelHump().ReplaceAllString(name, "$1 $2")), -1)
}

func hasClue(text string) bool {
	lower := strings.ToLower(text)
	return slices.ContainsFunc(clues, func(clue string) bool { return strings.Contains(lower, clue) })
}

func isCredentialName(name string) bool {
	if !hasClue(name) {
		return false
	}
	words := wordsOf(name)
	if slices.Contains(words, "existing") {
		return false
	}
	for len(words) > 1 && slices.Contains(neutralWords, words[len(words)-1]) {
		words = words[:len(words)-1]
	}
	last, beforeLast := words[len(words)-1], ""
	if len(words) > 1 {
		beforeLast = words[len(words)-2]
	}
	switch {
	case last == "key", last == "keys":
		return slices.Contains(keyKinds, beforeLast)
	case strings.HasSuffix(last, "secret"):
		// An annotation such as nginx.ingress.kubernetes.io/auth-secret names a Secret.
		namesObject := slices.Contains(objectKinds, beforeLast) || passwordWord().MatchString(beforeLast)
		return !namesObject && !strings.Contains(name, "/")
	case lastWord().MatchString(last):
		return true
	}
	i := slices.IndexFunc(words, passwordWord().MatchString)
	return i >= 0 && !slices.ContainsFunc(words[i+1:], func(word string) bool { return slices.Contains(aspects, word) })
}

var (
	setting = lazy(
		`^(?i:|true|false|yes|no|on|off|null|none|~|\d{1,3}|-\d+|\[\]|\{\}|[a-z]+(,[a-z-]+=[^,]+){2,})$`)
	// reference matches a variable, a command's output, a template, a file and a URL.
	reference = lazy(`(?s)^(?:(?:Bearer|Basic) )?(?:` + strings.Join([]string{
		`\$\(.*\)`, `\$\((?:<|[a-z]+ ).*`, `\$\{.*\}`, `\$[A-Z_]+`, `\$\d`, `\$__\w+\{.*\}`, "`.*`",
		`\{\{.*\}\}`, `%\(\w+\)s`, `<path:.*>`,
		`(?:/[\w.-]+)*/[a-z]+/[a-z][a-z0-9_./-]*`, `https?://[\w.:$-]+(?:/[a-z0-9./_-]{0,40})?`,
	}, "|") + `)$`)
)

// isSetting reports whether a value is a switch, a small number or a list of options.
func isSetting(value string) bool { return setting().MatchString(strings.TrimSpace(value)) }

// isReference reports whether a value only says where the credential is.
func isReference(value string) bool { return reference().MatchString(strings.TrimSpace(value)) }
