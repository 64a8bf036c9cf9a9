// Package compact stores a value as compressed JSON.
package compact

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"sync"

	kubejson "k8s.io/apimachinery/pkg/util/json"
)

// A writer takes a megabyte, and most values a few kilobytes.
var writers = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}

// Marshal returns value as gzipped JSON. Equal values give equal bytes.
func Marshal[T any](value T) ([]byte, error) {
	var packed bytes.Buffer
	writer := writers.Get().(*gzip.Writer)
	defer writers.Put(writer)
	writer.Reset(&packed)
	err := errors.Join(json.NewEncoder(writer).Encode(value), writer.Close())
	return packed.Bytes(), err
}

// Unmarshal reads what Marshal wrote. Integers in unstructured objects stay integers.
func Unmarshal[T any](packed []byte) (T, error) {
	var value T
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return value, err
	}
	text, err := io.ReadAll(reader)
	if err != nil {
		return value, err
	}
	err = kubejson.Unmarshal(text, &value)
	return value, err
}
