package providerregistry

import (
	"bytes"
	"errors"
	"strings"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/armor"
	"github.com/ProtonMail/go-crypto/openpgp/packet"
)

// Key is a throwaway signing key.
type Key struct{ entity *openpgp.Entity }

// NewKey makes an RSA key, since the Terraform Registry takes no ECC.
func NewKey() (*Key, error) {
	entity, err := openpgp.NewEntity("throwaway key", "", "", &packet.Config{
		Algorithm: packet.PubKeyAlgoRSA,
		RSABits:   2048,
	})
	return &Key{entity}, err
}

// ID is the key's id, as init prints it.
func (k *Key) ID() string { return k.entity.PrimaryKey.KeyIdString() }

// sign returns a detached, binary signature.
func (k *Key) sign(content []byte) ([]byte, error) {
	var signature bytes.Buffer
	err := openpgp.DetachSign(&signature, k.entity, bytes.NewReader(content), nil)
	return signature.Bytes(), err
}

type publicKey struct {
	ID    string `json:"key_id"`
	Armor string `json:"ascii_armor"`
}

func (k *Key) public() (publicKey, error) {
	var text strings.Builder
	armored, err := armor.Encode(&text, openpgp.PublicKeyType, nil)
	if err != nil {
		return publicKey{}, err
	}
	err = errors.Join(k.entity.Serialize(armored), armored.Close())
	return publicKey{k.ID(), text.String()}, err
}
