package model

import (
	"crypto/sha1"
	"strings"
	"uuid"
)

// ID identifies a node, in the form "kind:key".
type ID string

// AnonymousUser is the user of usage that names no user. It is never counted as a person.
const AnonymousUser ID = "user:(anonymous)"

// NewID joins a kind and a key.
func NewID(kind Kind, key string) ID { return ID(string(kind) + ":" + key) }

// Kind returns the part before the first colon.
func (id ID) Kind() Kind {
	kind, _, _ := strings.Cut(string(id), ":")
	return Kind(kind)
}

// Key returns the part after the first colon.
func (id ID) Key() string {
	_, key, _ := strings.Cut(string(id), ":")
	return key
}

// IsValid reports whether the id has both a kind and a key.
func (id ID) IsValid() bool {
	colon := strings.IndexByte(string(id), ':')
	return colon > 0 && colon < len(id)-1
}

// urlNamespace is the namespace UUID for URLs, from RFC 9562.
var urlNamespace = uuid.MustParse("6ba7b811-9dad-11d1-80b4-00c04fd430c8")

// UUID returns the id's name-based (version 5) UUID in the URL namespace.
func (id ID) UUID() uuid.UUID {
	digest := sha1.Sum(append(urlNamespace[:], id...))
	result := uuid.UUID(digest[:16])
	result[6] = result[6]&0x0f | 0x50 // version 5
	result[8] = result[8]&0x3f | 0x80 // the RFC 9562 variant
	return result
}

// DefaultName returns the name to display for a node that no source has named.
func (id ID) DefaultName() string {
	if id.Kind() == KindTable {
		_, name := id.SplitLocation()
		return name
	}
	return id.Key()
}

// NewTableID returns the ID of the table with this name at location: table:platform[+env]://[host/]name. It normalizes
// quoting and letter case, so that equivalent names give the same ID.
func NewTableID(location Location, name TableName) ID {
	location = location.Normalize()
	return NewLocatedID(KindTable, location, location.Platform.FormatName(name))
}

// NewLocatedID returns an ID whose key has location as a prefix, unless location is zero.
func NewLocatedID(kind Kind, location Location, key string) ID {
	if location == (Location{}) {
		return NewID(kind, key)
	}
	scheme := string(location.Platform)
	if location.Env != "" {
		scheme += "+" + location.Env
	}
	if location.Host != "" {
		key = strings.ReplaceAll(location.Host, "/", "%2F") + "/" + key
	}
	return NewID(kind, scheme+"://"+key)
}

// SplitLocation is the inverse of NewLocatedID. For an ID without a location it returns the zero Location and the complete
// key.
func (id ID) SplitLocation() (Location, string) {
	key := id.Key()
	scheme, name, hasLocation := strings.Cut(key, "://")
	if !hasLocation || strings.Contains(scheme, `"`) {
		return Location{}, key
	}
	platform, env, _ := strings.Cut(scheme, "+")
	location := Location{Platform: Platform(platform), Env: env}
	if end := strings.IndexAny(name, `/"`); end >= 0 && name[end] == '/' {
		location.Host, name = strings.ReplaceAll(name[:end], "%2F", "/"), name[end+1:]
	}
	return location, name
}

// NewReferenceID returns an ID that refers to a node by text, which is an alias, UUID, URL or name. The node must be of
// kind, unless kind is "".
func NewReferenceID(kind Kind, text string) ID {
	return NewID(KindReference, string(NewID(kind, text)))
}

// SplitReference is the inverse of NewReferenceID.
func (id ID) SplitReference() (kind Kind, text string) {
	return ID(id.Key()).Kind(), ID(id.Key()).Key()
}
