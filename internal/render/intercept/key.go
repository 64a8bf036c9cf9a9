package intercept

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
)

// callIdentity is a digest of all that tells a call from others, but its ordinal.
type callIdentity [sha256.Size]byte

// nextKey names the value of a call. It holds no position and no chart version,
// so that a password survives an upgrade of its chart.
//
// Keys are stored. Any change to how they are made changes every kept password.
func (c *site) nextKey(function string, arguments []any) string {
	s := c.session
	current := s.current()
	texts := make([]string, len(arguments))
	for i, argument := range arguments {
		texts[i] = fmt.Sprint(argument)
	}
	description := fmt.Appendf(nil, "%+q %+q %+q",
		[]string{s.release.Name, current.manifest.name, c.holder, c.label, function}, current.labels, texts)
	// By ordinal alone, removing an item would hand its value to the next.
	if len(current.items) > 0 {
		description = fmt.Appendf(description, " %+q", current.items)
	}
	identity := callIdentity(sha256.Sum256(description))

	ordinal := s.host.earlierCalls[identity] + current.manifest.calls[identity]
	current.manifest.calls[identity]++
	s.calls[identity] = max(s.calls[identity], current.manifest.calls[identity])

	key := sha256.Sum256(fmt.Appendf(identity[:], "%d", ordinal))
	return hex.EncodeToString(key[:16])
}
