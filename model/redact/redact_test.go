package redact

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// secretCases pairs a text, in which § stands for a secret, with its redacted form.
var secretCases = [][2]string{
	{"postgres://ann:§@db:5432/port", "postgres://db:5432/port"},
	{"postgres://ann:§/§@§@db/port?x=a@b", "postgres://db/port?x=a@b"},
	{"snowflake://ann@example.com:§@account/port", "snowflake://account/port"},
	{"redis://:§@cache", "redis://cache"},
	{"postgres://ann:1234@db", "postgres://db"},
	{"https://ghp_0123456789abcdef§@git.example.com:8443/x", "https://git.example.com:8443/x"},
	{"a://u:§@one and b://u:§@two", "a://one and b://two"},
	{"https://bi/x?page=2&access_token=§&y=1", "https://bi/x?page=2&access_token=***&y=1"},
	{"https://bi/x#id_token=§", "https://bi/x#id_token=***"},
	{"https://b/x?X-Amz-Credential=§&X-Amz-Signature=§", "https://b/x?X-Amz-Credential=***&X-Amz-Signature=***"},
	{"(https://blob/x?sv=1&sig=§)", "(https://blob/x?sv=1&sig=***)"},
	{"jdbc:postgresql://db/port?user=ann&password=§#§&ssl=true", "jdbc:postgresql://db/port?user=ann&password=***&ssl=true"},
	{"jdbc:sqlserver://db:1433;user=a@b;password={§; §};x=1", "jdbc:sqlserver://db:1433;user=a@b;password=***;x=1"},
	{"jdbc:oracle:thin:scott/§@//db:1521/port", "jdbc:oracle:thin:@//db:1521/port"},
	{"Driver={ODBC 18};UID=ann;PWD=§;Encrypt=yes", "Driver={ODBC 18};UID=ann;PWD=***;Encrypt=yes"},
	{"dial ann:§@tcp(db:3306)/port", "dial ann:***@tcp(db:3306)/port"},
	{"COPY INTO t FROM 's3://b' CREDENTIALS=(AWS_KEY_ID='§' AWS_SECRET_KEY='§' AWS_TOKEN='§') ENCRYPTION=(MASTER_KEY = '§')",
		"COPY INTO t FROM 's3://b' CREDENTIALS=(AWS_KEY_ID='***' AWS_SECRET_KEY='***' AWS_TOKEN='***') ENCRYPTION=(MASTER_KEY = '***')"},
	{"copy t from 's3://b' credentials\n'aws_access_key_id=§;aws_secret_access_key=§' csv", "copy t from 's3://b' credentials\n'***' csv"},
	{"copy t from 's3://b' credentials as '§'", "copy t from 's3://b' credentials as '***'"},
	{"copy t access_key_id '§' secret_access_key '§' session_token '§'", "copy t access_key_id '***' secret_access_key '***' session_token '***'"},
	{"CREATE USER ann WITH PASSWORD '§''§' LOGIN", "CREATE USER ann WITH PASSWORD '***' LOGIN"},
	{"CREATE USER ann PASSWORD'§'", "CREATE USER ann PASSWORD'***'"},
	{`alter role ann password E'§\'§'`, "alter role ann password E'***'"},
	{"create user ann password = $$§'§$$", "create user ann password = $$***$$"},
	{"create user ann password '§ and the rest is cut o", "create user ann password '***"},
	{"execute 'create user ann password ''§'' login'", "execute 'create user ann password ''***'' login'"},
	{"CREATE USER 'a'@'%' IDENTIFIED WITH caching_sha2_password BY '§'", "CREATE USER 'a'@'%' IDENTIFIED WITH caching_sha2_password BY '***'"},
	{"create user a identified with 'plugin' as '§'", "create user a identified with 'plugin' as '***'"},
	{"create user ann identified by §#1;", "create user ann identified by ***;"},
	{"SET PASSWORD FOR ann = PASSWORD('§')", "SET PASSWORD FOR ann = PASSWORD('***')"},
	{"CREATE SECRET s (TYPE s3, KEY_ID '§', SECRET '§', REGION 'eu')", "CREATE SECRET s (TYPE s3, KEY_ID '***', SECRET '***', REGION 'eu')"},
	{"CREATE SECRET (CONNECTION_STRING 'AccountName=a;AccountKey=§==')", "CREATE SECRET (CONNECTION_STRING 'AccountName=a;AccountKey=***')"},
	{"create secret s type = generic_string secret_string = '§'", "create secret s type = generic_string secret_string = '***'"},
	{"ATTACH 'host=db password=§ user=ann' AS p", "ATTACH 'host=db password=*** user=ann' AS p"},
	{"OPTIONS ('user' 'ann', 'password' '§')", "OPTIONS ('user' 'ann', 'password' '***')"},
	{"OPTIONS (dbtable 't', password \"§\")", "OPTIONS (dbtable 't', password \"***\")"},
	{"from s3('https://b/x.csv', '§', '§', 'CSV', 'a Int8')", "from s3('https://b/x.csv', '***', '***', 'CSV', 'a Int8')"},
	{"from s3Cluster('c', 'https://b/x', '§', '§')", "from s3Cluster('c', 'https://b/x', '***', '***')"},
	{"ENGINE = MySQL ('db:3306', 'port', 'trips', 'ann', '§')", "ENGINE = MySQL ('db:3306', 'port', 'trips', '***', '***')"},
	{"from remote('db', port.trips, 'ann', '§')", "from remote('db', port.trips, 'ann', '***')"},
	{`conf.set("fs.s3a.secret.key", "§").option("password", "§")`, `conf.set("fs.s3a.secret.key", "***").option("password", "***")`},
	{"--conf spark.hadoop.fs.s3a.secret.key=§ --password=§ --password § x", "--conf spark.hadoop.fs.s3a.secret.key=*** --password=*** --password *** x"},
	{`{"user":"ann","password": "§\"§","api_key":"§"}`, `{"user":"ann","password": "***","api_key":"***"}`},
	{`"{\"password\":\"§\"}"`, `"{\"password\":\"***\"}"`},
	{`{'client_secret': '§', 'db password': '§'}`, `{'client_secret': '***', 'db password': '***'}`},
	{"can't connect(password='§', host='db')", "can't connect(password='***', host='db')"},
	{`login failed with password="§".`, `login failed with password="***".`},
	{"password: §\nPGPASSWORD=§ psql", "password: ***\nPGPASSWORD=*** psql"},
	{"401 for Authorization: Bearer §§, Authorization: Basic §§=", "401 for Authorization: Bearer ***, Authorization: Basic ***"},
}

func TestSecretsAreRedacted(t *testing.T) {
	for _, c := range secretCases {
		text := strings.ReplaceAll(c[0], "§", "hunter2")
		if got := Text(text); got != c[1] {
			t.Errorf("%s\n got %s\nexpected %s", text, got, c[1])
		}
		if redactedTwice := Text(c[1]); redactedTwice != c[1] {
			t.Errorf("redacted again, %s became %s", c[1], redactedTwice)
		}
	}
}

func TestTextWithoutSecretsIsUnchanged(t *testing.T) {
	for _, text := range []string{
		"select * from t where token_type = 'x' and password_changed_at > '2027-01-01'",
		"select a.token, b.secret as s from a join b on a.token=b.token and a.password=b.password",
		"select * from t where kind in ('password', 'token', 'email') or kind = 'secret' or note like '%token=%'",
		"select 'forgot password ' as step, 'password=' || p, token::text, token = token0 from t where x = 'y'",
		`select "token" = "t".other, max(token) "t", signature "s" from credentials`,
		"insert into credentials (id, name) values (1, 'a')",
		"update users set password = new_password, token=null where pwd=? and secret={{ var('s') }}",
		"select * from s3('https://b/x.csv', 'CSVWithNames', 'a Int8')",
		"-- a booking is identified by its number",
		"syntax error: unexpected token 'FROM'",
		"password authentication failed for user \"ann\"; bearer authentication is off",
		"https://host:8088/p/@me",
		"https://host:8088/users/ann@example.com",
		"https://host:8088?owner=ann@example.com&token_type=x&form_data_key=1",
		"http://[::1]:8080/ann@example.com",
		"abfss://a-container-with-a-long-name@account.dfs.core.windows.net/key=5/x",
		"table:postgres://db:5432/port.trips and ann@example.com",
		"jdbc:oracle:thin:@//db:1521/port",
		"jdbc:sqlserver://db:1433;user=ann@example.com",
	} {
		if got := Text(text); got != text {
			t.Errorf("%s\nbecame %s", text, got)
		}
	}
}

// TestRedactionTakesLinearTime uses inputs that would take hours with a scanner that backtracks.
func TestRedactionTakesLinearTime(t *testing.T) {
	for _, fragment := range []string{
		"://a:", "a://b?x=", "://a:b@c/", "token=", "token=(", "pwd={", "password '", `token="a".`, "s3(a,", `s3("`, "identified ", `identified \"`,
		"bearer a", "a:", "jdbc:oracle:/=", "token ", "a", "_key", "://:1,/@", "secret=a.secret",
	} {
		text := strings.Repeat(fragment, 2<<20/len(fragment))
		if got := Text(text + " password='hunter2'"); strings.Contains(got, "hunter2") && !strings.Contains(fragment, "'") {
			t.Errorf("the secret after many %q is kept", fragment)
		}
	}
}

func TestSecretIsRedactedInAnyContext(t *testing.T) {
	word := rapid.SampledFrom([]string{"select", "a.b,", "'text'", "token", "(1)", "\n", "http://h/p", "é", "--", "user"})
	rapid.Check(t, func(t *rapid.T) {
		before, after := rapid.SliceOf(word).Draw(t, "before"), rapid.SliceOf(word).Draw(t, "after")
		secret := rapid.StringMatching(`Zq[0-9][A-Za-z0-9_+]{4,30}`).Draw(t, "secret")
		text := strings.Join(before, " ") + " ; " + strings.ReplaceAll(rapid.SampledFrom(secretCases).Draw(t, "form")[0], "§", secret) + " " + strings.Join(after, " ")
		if got := Text(text); strings.Contains(got, secret) {
			t.Fatalf("%s\nbecame %s", text, got)
		}
	})
}

func FuzzRedact(f *testing.F) {
	for _, c := range secretCases {
		f.Add(c[0])
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got := Text(text); got != text && !strings.Contains(got, Mask) && !strings.Contains(text, "@") {
			t.Errorf("%q became %q, which contains no mask", text, got)
		}
	})
}

func BenchmarkRedact(b *testing.B) {
	sql := strings.Repeat("select t.token, sum(amount) as total from port.trips t where token_type = 'x' group by 1;\n", 200)
	b.SetBytes(int64(len(sql)))
	for b.Loop() {
		Text(sql)
	}
}
