package chart

import "context"

// Keep puts content that is no chart in the store's cache, and returns its digest.
func (s *Store) Keep(content []byte) (digest string, err error) {
	return digestOf(content), s.cache.put(content)
}

// Kept returns what Keep was given. If the cache has lost it, Kept calls download, which must verify the digest.
func (s *Store) Kept(ctx context.Context, digest string, download func() ([]byte, error)) ([]byte, error) {
	return s.cache.get(ctx, digest, download)
}
