import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import java.util.function.Function;
import org.javarosa.core.model.FormDef;
import org.javarosa.core.model.FormIndex;
import org.javarosa.core.model.ItemsetBinding;
import org.javarosa.core.model.SelectChoice;
import org.javarosa.core.model.data.AnswerDataFactory;
import org.javarosa.core.model.data.BooleanData;
import org.javarosa.core.model.data.IAnswerData;
import org.javarosa.core.model.data.UncastData;
import org.javarosa.core.model.instance.InstanceInitializationFactory;
import org.javarosa.core.model.instance.TreeElement;
import org.javarosa.core.model.instance.TreeReference;
import org.javarosa.core.reference.PrefixedRootFactory;
import org.javarosa.core.reference.Reference;
import org.javarosa.core.reference.ReferenceManager;
import org.javarosa.core.services.IPropertyManager;
import org.javarosa.core.services.PropertyManager;
import org.javarosa.form.api.FormEntryController;
import org.javarosa.form.api.FormEntryModel;
import org.javarosa.form.api.FormEntryPrompt;
import org.javarosa.model.xform.XFormSerializingVisitor;
import org.javarosa.model.xform.XFormsModule;
import org.javarosa.xform.util.XFormAnswerDataSerializer;
import org.javarosa.xform.util.XFormUtils;
import org.joda.time.DateTimeZone;

/** Fills in forms with JavaRosa. Each line read is a command in JSON, and gets a line in reply. */
public class Driver {
    private static final String LAST_SAVED = "last-saved.xml";

    private Path folder;
    private FormDef form;
    private FormEntryModel model;
    private FormEntryController controller;
    /** Where each question, row and offer of a new row was at the last walk, by its path. */
    private final Map<String, FormIndex> places = new LinkedHashMap<>();

    public static void main(String[] arguments) throws Exception {
        PrintStream replies = new PrintStream(System.out, true, StandardCharsets.UTF_8);
        System.setOut(System.err);
        new XFormsModule().registerModule();
        PropertyManager.setPropertyManager(standIn(IPropertyManager.class, method -> null));
        ObjectMapper json = new ObjectMapper();
        Driver driver = new Driver();
        driver.findFilesInFolder();
        var commands = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line; (line = commands.readLine()) != null; ) {
            Object reply;
            try {
                reply = driver.run(json.readTree(line));
            } catch (Exception | StackOverflowError error) {
                reply = Map.of("error", error.toString());
            }
            replies.println(json.writeValueAsString(reply));
        }
    }

    private Object run(JsonNode command) throws Exception {
        String path = command.path("path").asText();
        switch (command.get("do").asText()) {
            case "open" -> open(Path.of(path), command.get("zone").asText());
            case "answer" -> answer(places.get(path), command.get("text").asText());
            case "add" -> controller.newRepeat(places.get(path + "[+]"));
            case "remove" -> controller.deleteRepeat(places.get(path));
            case "save" -> Files.write(
                    folder.resolve(LAST_SAVED),
                    new XFormSerializingVisitor().serializeInstance(form.getMainInstance()));
            case "look" -> {
                return look();
            }
            default -> throw new IllegalArgumentException(command.toString());
        }
        settle();
        return Map.of();
    }

    /** An object whose methods give what {@code answers} gives for their names. */
    private static <T> T standIn(Class<T> kind, Function<String, Object> answers) {
        return kind.cast(Proxy.newProxyInstance(
                kind.getClassLoader(),
                new Class<?>[] {kind},
                (proxy, method, given) -> answers.apply(method.getName())));
    }

    private void findFilesInFolder() {
        String[] roots = {"jr://file/", "jr://file-csv/"};
        ReferenceManager.instance().addReferenceFactory(new PrefixedRootFactory(roots) {
            @Override
            protected Reference factory(String name, String uri) {
                Path file = folder.resolve(name);
                return standIn(
                        Reference.class,
                        method -> method.equals("doesBinaryExist") ? Files.exists(file) : file.toString());
            }
        });
    }

    private void open(Path file, String zone) throws Exception {
        TimeZone.setDefault(TimeZone.getTimeZone(zone));
        DateTimeZone.setDefault(DateTimeZone.forID(zone));
        folder = file.getParent();
        places.clear();
        String saved = Files.exists(folder.resolve(LAST_SAVED)) ? "jr://file/" + LAST_SAVED : null;
        form = XFormUtils.getFormFromFormXml(file.toString(), saved);
        model = new FormEntryModel(form);
        controller = new FormEntryController(model);
        form.initialize(true, new InstanceInitializationFactory());
    }

    private void answer(FormIndex index, String text) {
        FormEntryPrompt prompt = model.getQuestionPrompt(index);
        IAnswerData kind = AnswerDataFactory.template(prompt.getControlType(), prompt.getDataType());
        controller.saveAnswer(index, text.isEmpty() ? null : kind.cast(new UncastData(text)), true);
    }

    /** Walks the form until that changes nothing: JavaRosa makes counted rows as it meets them. */
    private void settle() throws Exception {
        List<String> before;
        do {
            before = new ArrayList<>(places.keySet());
            recalculate();
            walk();
        } while (!before.equals(new ArrayList<>(places.keySet())));
    }

    /** As opening a saved form does. Until then JavaRosa leaves some results in other rows stale. */
    private void recalculate() throws Exception {
        Method all = FormDef.class.getDeclaredMethod("initializeTriggerables", TreeReference.class);
        all.setAccessible(true);
        all.invoke(form, TreeReference.rootRef());
    }

    private void walk() {
        places.clear();
        controller.jumpToIndex(FormIndex.createBeginningOfFormIndex());
        for (int event; (event = controller.stepToNextEvent()) != FormEntryController.EVENT_END_OF_FORM; ) {
            FormIndex index = model.getFormIndex();
            TreeReference at = index.getReference();
            if (event == FormEntryController.EVENT_PROMPT_NEW_REPEAT) {
                TreeElement parent = form.getMainInstance().resolveReference(at.getParentRef());
                places.put(pathOf(parent) + "/" + at.getNameLast() + "[+]", index);
            } else if (event != FormEntryController.EVENT_GROUP) {
                places.put(pathOf(nodeAt(index)), index);
            }
        }
    }

    private Object look() throws Exception {
        Map<String, Object> questions = new LinkedHashMap<>();
        for (var place : places.entrySet()) {
            if (model.getEvent(place.getValue()) == FormEntryController.EVENT_QUESTION) {
                questions.put(place.getKey(), describe(place.getValue()));
            }
        }
        Map<String, String> values = new LinkedHashMap<>();
        collect(form.getMainInstance().getRoot(), values);
        return Map.of("questions", questions, "values", values);
    }

    /** As opening a saved form does. JavaRosa does not see that a filter's question was hidden. */
    private void forgetChoices(ItemsetBinding list) throws Exception {
        if (list != null) {
            Field kept = ItemsetBinding.class.getDeclaredField("cachedFilteredChoiceList");
            kept.setAccessible(true);
            kept.set(list, null);
        }
    }

    private Object describe(FormIndex index) throws Exception {
        FormEntryPrompt prompt = model.getQuestionPrompt(index);
        forgetChoices(prompt.getQuestion().getDynamicChoices());
        List<List<String>> choices = new ArrayList<>();
        List<SelectChoice> offered = prompt.getSelectChoices();
        for (SelectChoice choice : offered == null ? List.<SelectChoice>of() : offered) {
            String label = prompt.getSelectChoiceText(choice);
            choices.add(List.of(choice.getValue(), label == null ? choice.getValue() : label));
        }
        IAnswerData value = nodeAt(index).getValue();
        boolean isValid = value == null
                ? !prompt.isRequired()
                : form.evaluateConstraint(index.getReference(), value);
        return Map.of(
                "choices", choices,
                "required", prompt.isRequired(),
                "read_only", prompt.isReadOnly(),
                "valid", isValid);
    }

    private void collect(TreeElement parent, Map<String, String> values) {
        for (int at = 0; at < parent.getNumChildren(); at++) {
            TreeElement node = parent.getChildAt(at);
            if (node.isRelevant() && node.getMult() != TreeReference.INDEX_TEMPLATE) {
                IAnswerData value = node.getValue();
                if (value instanceof BooleanData) {
                    values.put(pathOf(node), value.getValue().toString());
                } else if (value != null) {
                    Object text = new XFormAnswerDataSerializer().serializeAnswerData(value);
                    values.put(pathOf(node), String.valueOf(text));
                }
                collect(node, values);
            }
        }
    }

    private TreeElement nodeAt(FormIndex index) {
        return form.getMainInstance().resolveReference(index.getReference());
    }

    private String pathOf(TreeElement node) {
        if (node == form.getMainInstance().getRoot()) {
            return "";
        }
        String row = node.isRepeatable() ? "[" + (node.getMult() + 1) + "]" : "";
        return pathOf((TreeElement) node.getParent()) + "/" + node.getName() + row;
    }
}
