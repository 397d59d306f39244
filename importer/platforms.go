package importer

import (
	"slices"
	"strings"

	"riffle/model"
)

// KindDataset is the kind for data that is not a table, a file or a topic. Its name is never merged with a table's.
const KindDataset model.Kind = "dataset"

// InferKind returns the kind of node that a platform or a URL scheme stores.
func InferKind(platform string) model.Kind {
	switch NormalizeScheme(platform) {
	case "file", "s3", "gs", "abfss", "wasbs", "adl", "hdfs", "webhdfs", "viewfs", "dbfs", "oss", "cos", "ftp", "ftps", "sftp", "smb",
		"http", "https", "box", "filenet", "mssharepoint", "abs", "adlsgen1", "adlsgen2":
		return model.KindFile
	case "kafka", "pubsub", "kinesis", "pulsar", "amqp", "rabbitmq", "nats":
		return model.KindTopic
	case "redis", "rediss", "inmemory", "azurecosmos", "elasticsearch", "opensearch":
		return KindDataset
	}
	return model.KindTable
}

// NormalizeScheme maps equivalent URL schemes, such as s3a and s3, to one.
func NormalizeScheme(scheme string) string {
	scheme = strings.ToLower(scheme)
	switch scheme {
	case "s3a", "s3n":
		return "s3"
	case "gcs":
		return "gs"
	case "abfs", "wasb":
		return scheme + "s"
	}
	return scheme
}

// IsBIPlatform reports whether a platform is a BI tool, whose "tables" are not tables.
func IsBIPlatform(platform model.Platform) bool { return slices.Contains(BIPlatforms, platform) }

// BIPlatforms lists the platforms that are BI tools.
var BIPlatforms = []model.Platform{"looker", "superset", "preset", "tableau", "powerbi", "powerbi-report-server", "mode", "metabase", "redash", "sigma", "qlik-sense", "grafana", "hex"}
