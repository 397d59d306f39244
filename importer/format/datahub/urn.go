package datahub

import "strings"

// urn is DataHub's id of an entity: urn:li:type:key, where the key may be a tuple that holds more URNs.
type urn string

const urnPrefix = "urn:li:"

func (u urn) parseEntityType() string {
	rest, isURN := strings.CutPrefix(string(u), urnPrefix)
	if entityType, key, _ := strings.Cut(rest, ":"); isURN && key != "" {
		return entityType
	}
	return ""
}

// splitKey returns the parts of the key as they are written.
func (u urn) splitKey() []string {
	_, key, _ := strings.Cut(strings.TrimPrefix(string(u), urnPrefix), ":")
	if !strings.HasPrefix(key, "(") || !strings.HasSuffix(key, ")") {
		return []string{key}
	}
	parts := make([]string, 0, 3)
	start, depth := 1, 0
	for i := 1; i < len(key)-1; i++ {
		switch key[i] {
		case '(':
			depth++
		case ')':
			depth--
		case ',':
			if depth == 0 {
				parts, start = append(parts, key[start:i]), i+1
			}
		}
	}
	return append(parts, key[start:len(key)-1])
}

// decodeName returns the decoded key of a URN whose key is not a tuple.
func (u urn) decodeName() string { return decodeURNPart(u.splitKey()[0]) }

// decodeURNPart decodes the escapes of a URN's reserved characters. Any other percent sign is literal.
func decodeURNPart(part string) string {
	if strings.Contains(part, "%") {
		for _, escape := range [...][2]string{{"%28", "("}, {"%29", ")"}, {"%2C", ","}, {"%2c", ","}, {"%E2%90%9F", "␟"}} {
			part = strings.ReplaceAll(part, escape[0], escape[1])
		}
	}
	return part
}

// datasetKey is the key of a dataset, and of a model or a flow.
type datasetKey struct{ platform, name, env string }

func (u urn) parseDatasetKey() (key datasetKey, ok bool) {
	parts := u.splitKey()
	if len(parts) < 3 {
		return key, false
	}
	last := len(parts) - 1 // a name may contain unescaped commas
	key = datasetKey{parsePlatformName(parts[0]), decodeURNPart(strings.Join(parts[1:last], ",")), decodeURNPart(parts[last])}
	return key, key.platform != "" && key.name != ""
}

func parsePlatformName(part string) string {
	return strings.ToLower(strings.TrimPrefix(part, urnPrefix+"dataPlatform:"))
}

// parseSchemaField returns the parent and the column of a schemaField's URN.
func (u urn) parseSchemaField() (parent urn, column string) {
	parts := u.splitKey()
	if u.parseEntityType() != "schemaField" || len(parts) < 2 {
		return "", ""
	}
	return urn(parts[0]), parseColumnName(decodeURNPart(strings.Join(parts[1:], ",")))
}

// parseColumnName drops the annotations of a field path such as [version=2.0].[type=struct].a.[type=int].b.
func parseColumnName(path string) string {
	if !strings.HasPrefix(path, "[version=") {
		return path
	}
	var names []string
	for path != "" {
		if strings.HasPrefix(path, "[") {
			_, path, _ = strings.Cut(path, "].")
			continue
		}
		var name string
		name, path, _ = strings.Cut(path, ".")
		names = append(names, name)
	}
	return strings.Join(names, ".")
}
