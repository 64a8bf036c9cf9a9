package hidden

import (
	"bytes"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"slices"
	"strings"
	"time"
)

// keyPair is the value of a call such as genCA. Key is empty if it was lost with the record, and stood in no object.
type keyPair struct{ Cert, Key string }

// pairIn returns a generated value as a certificate, if it is one.
func pairIn(value json.RawMessage) (pair keyPair, isPair bool) {
	err := json.Unmarshal(value, &pair)
	return pair, err == nil && pair.certificate() != nil
}

func isKeyless(value json.RawMessage) bool {
	pair, isPair := pairIn(value)
	return isPair && pair.Key == ""
}

// A template may trim a PEM block, so it is searched for without its line end.
func (p keyPair) certText() string { return strings.TrimSpace(p.Cert) }
func (p keyPair) keyText() string  { return strings.TrimSpace(p.Key) }

// certificate returns nil if Cert is none.
func (p keyPair) certificate() *x509.Certificate {
	block, _ := pem.Decode([]byte(p.Cert))
	if block == nil {
		return nil
	}
	parsed, _ := x509.ParseCertificate(block.Bytes)
	return parsed
}

// isDue reports whether a certificate is in the last third of its life, or past it.
func isDue(certificate *x509.Certificate, now time.Time) bool {
	// A time.Duration holds only 292 years.
	start, end := certificate.NotBefore.Unix(), certificate.NotAfter.Unix()
	return now.Unix() >= end-(end-start)/3
}

func (c call) isAuthority() bool { return strings.HasPrefix(c.Function, "genCA") }
func (c call) isLeaf() bool      { return strings.HasPrefix(c.Function, "genSignedCert") }

// standingPair returns the certificate that was found in a live object, with its key if that stands in one too.
// It returns nil if the call cannot do with that.
func (c candidates) standingPair(u use, fresh keyPair, found find) json.RawMessage {
	pair := keyPair{Cert: found.text + "\n"}
	if key, isFound := c.findFor(u, fresh.keyText()); isFound {
		pair.Key = key.text + "\n"
	} else if c.isRendered(fresh.keyText()) {
		return nil
	}
	certificate := pair.certificate()
	if certificate == nil {
		return nil
	}
	if found.place.origin == fromAdopted && !canStandFor(certificate, fresh.certificate()) {
		return nil
	}
	// Strings always have a JSON form.
	value, _ := json.Marshal(pair)
	return value
}

// canStandFor reports whether a certificate of unknown making is what a call has just made, but for its key and age.
func canStandFor(standing, fresh *x509.Certificate) bool {
	request := func(c *x509.Certificate) string {
		days := (c.NotAfter.Unix() - c.NotBefore.Unix() + 60) / (24 * 60 * 60)
		return fmt.Sprint(c.Subject, c.Issuer, c.DNSNames, c.IPAddresses, c.IsCA, days)
	}
	return request(standing) == request(fresh) && !isDue(standing, fresh.NotBefore)
}

// keepChainsWhole has an application inherit no certificate if it would be left with a leaf that its authority has
// not signed, or cannot sign.
func (c candidates) keepChainsWhole(inherited map[string]json.RawMessage) {
	byApplication := map[string][]use{}
	for _, u := range c.uses {
		if _, isPair := pairIn(u.value); isPair && u.isFresh {
			byApplication[u.application] = append(byApplication[u.application], u)
		}
	}
	for _, uses := range byApplication {
		chain := chain{candidates: c, uses: uses, inherited: inherited}
		isBroken := slices.ContainsFunc(uses, chain.breaksAt)
		cannotSign := slices.ContainsFunc(uses, chain.isKeylessAuthority)
		for _, u := range uses {
			switch {
			case isBroken:
				delete(inherited, u.Slot)
			case cannotSign && u.isLeaf() && inherited[u.Slot] == nil:
				// No object has this leaf, and asking for another would fail.
				inherited[u.Slot] = u.value
			}
		}
	}
}

// chain is the fresh certificates of one application, and what they would inherit.
type chain struct {
	candidates candidates
	uses       []use
	inherited  map[string]json.RawMessage
}

func (c chain) isKeylessAuthority(u use) bool {
	return u.isAuthority() && isKeyless(c.inherited[u.Slot])
}

// isRegenerated reports a certificate that an object gets, and that is not inherited.
func (c chain) isRegenerated(u use) bool {
	fresh, _ := pairIn(u.value)
	return c.inherited[u.Slot] == nil && c.candidates.isRendered(fresh.certText())
}

// breaksAt reports a leaf that would not fit its authority.
func (c chain) breaksAt(leaf use) bool {
	if !leaf.isLeaf() {
		return false
	}
	fresh, _ := pairIn(leaf.value)
	standing, isInherited := pairIn(c.inherited[leaf.Slot])
	i := slices.IndexFunc(c.uses, func(u use) bool { return u.isAuthority() && hasSigned(u.value, fresh) })
	if i < 0 {
		// The authority is configured, or is one that the vault has had.
		return isInherited && !bytes.Equal(standing.certificate().AuthorityKeyId, fresh.certificate().AuthorityKeyId)
	}
	authority := c.uses[i]
	switch {
	case !isInherited:
		return c.isKeylessAuthority(authority) && c.isRegenerated(leaf)
	case c.inherited[authority.Slot] == nil:
		return c.isRegenerated(authority)
	}
	return !hasSigned(c.inherited[authority.Slot], standing)
}

func hasSigned(authority json.RawMessage, leaf keyPair) bool {
	pair, isPair := pairIn(authority)
	return isPair && leaf.certificate().CheckSignatureFrom(pair.certificate()) == nil
}
