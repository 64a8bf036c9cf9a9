// Package sops opens the files of a source that are encrypted with SOPS.
//
// A file's keys are readable without its key, so a shown render gets the file with a placeholder for each value.
// Only the real render of an apply gets the plaintext, from a Decrypter. This package does not import the SOPS
// library, which is very large.
package sops

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/core/object"
	"github.com/terraformprovidergitops/terraform-provider-gitops/internal/support/hint"
)

// Decrypter returns the plaintext of an encrypted file. Its errors hold nothing of that.
type Decrypter func(ctx context.Context, data []byte, format Format) ([]byte, error)

// Use is what a source wants a file for. That decides which engines can decrypt it.
type Use int

// The uses of a file.
const (
	// Manifests are objects or patches. A document without a kind is left as it is, and so is a SopsSecret,
	// which is meant to reach the cluster encrypted.
	Manifests Use = iota
	// SecretInput is a file of a kustomization's secretGenerator.
	SecretInput
	// HelmValues are a chart's values.
	HelmValues
	// HelmSecrets are a chart's values that are named with a scheme of helm-secrets.
	HelmSecrets
	// KSOPS is a file of a KSOPS generator.
	KSOPS
	// HashedKSOPS is such a file, if the name of its object gets a hash of the contents.
	HashedKSOPS
)

// Settings say how a render opens encrypted files. With the zero Settings, all have placeholders.
type Settings struct {
	// Decrypt is nil for placeholders.
	Decrypt Decrypter
	// Note is told the decrypted values, so that they can be kept out of messages. It may be nil.
	Note func(secrets []string)
	// Refusals hold the error for each use that the engine cannot serve. It follows the name of the file.
	Refusals map[Use]error
}

// File is an encrypted file that was opened.
type File struct {
	Name string
	// Digest changes with the encrypted values, and not with the recipients.
	Digest string
	// Values hold the path of each text and number by its placeholder, if the file has Helm values.
	Values map[string]string
}

// Opener opens the files of one source. The nil Opener leaves them encrypted.
type Opener struct {
	ctx      context.Context
	settings Settings
	files    []File
}

// NewOpener returns an Opener that has opened nothing yet.
func NewOpener(ctx context.Context, settings Settings) *Opener {
	return &Opener{ctx: ctx, settings: settings}
}

// WithoutKey returns another Opener, which gives placeholders.
func (o *Opener) WithoutKey() *Opener {
	return NewOpener(o.ctx, Settings{Refusals: o.settings.Refusals})
}

// Files returns the encrypted files that were opened.
func (o *Opener) Files() []File {
	if o == nil {
		return nil
	}
	return o.files
}

// GavePlaintext reports whether a file was decrypted.
func (o *Opener) GavePlaintext() bool { return len(o.Files()) > 0 && o.settings.Decrypt != nil }

// GavePlaceholders reports whether a file was opened without its key.
func (o *Opener) GavePlaceholders() bool { return len(o.Files()) > 0 && o.settings.Decrypt == nil }

// Check returns an error if the engine cannot decrypt a file for a use.
func (o *Opener) Check(use Use, name string) error {
	if o == nil || o.settings.Refusals[use] == nil {
		return nil
	}
	return fmt.Errorf("%s is encrypted with SOPS, and %w", name, o.settings.Refusals[use])
}

// Open returns a file as it is, unless it is encrypted. name is for messages, and its extension tells JSON from
// a binary file.
func (o *Opener) Open(use Use, name string, written []byte) ([]byte, error) {
	// PowerShell saves what sops prints as UTF-16.
	data := object.Text(written)
	if o == nil || !bytes.Contains(data, []byte(Prefix)) {
		return written, nil
	}
	parts := split(use, name, data)
	if !slices.ContainsFunc(parts, part.isEncrypted) {
		return written, nil
	}
	if err := o.Check(use, name); err != nil {
		return nil, err
	}
	file := File{Name: name, Digest: fmt.Sprintf("%x", sha256.Sum256(bytes.Join(ciphertext.FindAll(data, -1), nil)))}
	var opened []byte
	for _, part := range parts {
		text, err := o.open(use, part)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		opened = appendDocuments(opened, text)
	}
	if use == HelmValues || use == HelmSecrets {
		file.Values = placeholdersIn(parts)
	}
	o.files = append(o.files, file)
	return opened, nil
}

func (o *Opener) open(use Use, p part) ([]byte, error) {
	if !p.isEncrypted() {
		return p.text, nil
	}
	if use == Manifests && p.hidesIdentity() {
		return nil, ErrHiddenIdentity
	}
	if o.settings.Decrypt == nil {
		return p.withPlaceholders()
	}
	plaintext, err := o.settings.Decrypt(o.ctx, p.text, p.format)
	if err == nil && o.settings.Note != nil {
		o.settings.Note(p.secretsIn(plaintext))
	}
	return plaintext, err
}

// ErrHiddenIdentity refuses a manifest of which a plan cannot tell which object it is.
var ErrHiddenIdentity = hint.With(
	errors.New("the kind or the name of an object is encrypted with SOPS, so no plan can show it"),
	"Encrypt only the values: give the file's rule in .sops.yaml encrypted_regex: ^(data|stringData)$, "+
		"and encrypt the file again.")

// HidesIdentity reports whether the type, the name or the namespace of an object is encrypted, or a placeholder.
func HidesIdentity(fields map[string]any) bool {
	items, _ := fields["items"].([]any)
	for _, item := range items {
		if listed, _ := item.(map[string]any); fields["kind"] == "List" && HidesIdentity(listed) {
			return true
		}
	}
	metadata := object.Map(fields, "metadata")
	identity := []any{fields["apiVersion"], fields["kind"], metadata["name"], metadata["namespace"]}
	return slices.ContainsFunc(identity, func(value any) bool {
		text, _ := value.(string)
		return ciphertext.MatchString(text) || object.HoldsPlaceholder(text)
	})
}
