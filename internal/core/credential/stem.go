package credential

import "strings"

// Stem is the part of an object's name before a hash. The same hash is in whatever refers to the object, and is found
// there by its stem: a search for the hash itself would let a pull request test guesses.
type Stem struct {
	// Text ends in a hyphen.
	Text string `json:"text"`
	// Digits is the length of a hexadecimal hash, and 0 for Kustomize's suffix.
	Digits int `json:"digits,omitempty"`
}

// StemOfGenerated returns the stem of a name that ends in Kustomize's suffix.
func StemOfGenerated(name string) (Stem, bool) {
	last := Span{strings.LastIndex(name, "-") + 1, len(name)}
	return Stem{Text: name[:last.Start]}, isKustomizeSuffix(name, last)
}

// StemOfChecksum returns the stem of a name that has a hexadecimal hash, and that hash. It is "" if there is none.
func StemOfChecksum(name string) (stem Stem, hash string) {
	for word := range runs(name, isAlphanumeric) {
		stem = Stem{Text: name[:word.Start], Digits: word.End - word.Start}
		if stem.Digits >= shortHash && strings.HasSuffix(stem.Text, "-") && stem.leadsTo(name, word) {
			return stem, word.Of(name)
		}
	}
	return Stem{}, ""
}

// FindAfterStems returns the hashes that follow one of stems in a text.
func FindAfterStems(stems []Stem, text string) (spans []Span) {
	if len(stems) == 0 {
		return nil
	}
	for word := range runs(text, isAlphanumeric) {
		for _, stem := range stems {
			if stem.leadsTo(text, word) {
				spans = append(spans, word)
				break
			}
		}
	}
	return spans
}

func (s Stem) leadsTo(text string, word Span) bool {
	before, hasStem := strings.CutSuffix(text[:word.Start], s.Text)
	startsInWord := before != "" && isAlphanumeric(before[len(before)-1])
	if !hasStem || startsInWord {
		return false
	}
	if s.Digits == 0 {
		return isKustomizeSuffix(text, word)
	}
	hash := word.Of(text)
	return len(hash) == s.Digits && isHex(hash) && hasLetter(hash)
}
