package drift

import "strings"

const notHealed = ", and that is no longer healed"

// Unhealed ends a sentence about drift that is conceded to a controller. A plan's JSON tells of it in no other way.
func Unhealed(sentence string) string { return sentence + notHealed }

// IsUnhealed reports whether Unhealed has ended a sentence.
func IsUnhealed(sentence string) bool { return strings.HasSuffix(sentence, notHealed) }
