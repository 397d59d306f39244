package merge

import (
	"cmp"
	"errors"
	"slices"

	"riffle/model"
)

// ReplicaGroup declares that the tables at the Copies locations replicate the tables with the same names at Original.
type ReplicaGroup struct {
	Original model.Location   `toml:"original"`
	Copies   []model.Location `toml:"copies"`
}

// Validate rejects settings that would make every table a replica, or a table a replica of itself.
func (s Settings) Validate() error {
	for _, r := range s.Replicas {
		if r.Original == (model.Location{}) || len(r.Copies) == 0 || slices.Contains(r.Copies, model.Location{}) {
			return errors.New("[[identity.replicas]] needs an original and its copies, each with a platform, a host or an env")
		}
		for _, other := range s.Replicas {
			if slices.ContainsFunc(other.Copies, func(replica model.Location) bool { return matchesLocation(r.Original.Normalize(), replica) }) {
				return errors.New("[[identity.replicas]]: " + r.Original.String() + " is both an original and a copy; list all copies under the first original")
			}
		}
	}
	return nil
}

// matchesLocation reports whether location has every component that declared specifies, with the same value.
func matchesLocation(location, declared model.Location) bool {
	declared = declared.Normalize()
	return !location.ConflictsWith(declared) && (declared.Platform == "" || location.Platform != "") &&
		(declared.Host == "" || location.Host != "") && (declared.Env == "" || location.Env != "") && hasRequiredPort(location, declared)
}

func hasRequiredPort(location, declared model.Location) bool {
	_, port := location.SplitHost()
	_, requiredPort := declared.SplitHost()
	return requiredPort == "" || port != ""
}

// resolveOriginalLocation maps a replica's location to its original's, so that its tables merge by the usual rules. Any other
// location is returned unchanged.
func (s Settings) resolveOriginalLocation(location model.Location) (_ model.Location, isReplica bool) {
	for _, r := range s.Replicas {
		for _, replica := range r.Copies {
			if !matchesLocation(location, replica) {
				continue
			}
			original := r.Original.Normalize()
			original.Platform = cmp.Or(original.Platform, location.Platform)
			if original.Host == "" && replica.Host == "" { // keep the host, which alone distinguishes the tables of different servers
				original.Host = location.Host
			}
			return original, true
		}
	}
	return location, false
}
